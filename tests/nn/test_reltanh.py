import copy

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch.func import functional_call, jacrev, vmap

from shaftwise import ShaftwiseError
from shaftwise.nn import Hexpo, ReLTanh, Swish


def value_and_slope(activation, points):
    x = torch.tensor(points, dtype=torch.float64, requires_grad=True)
    value = activation(x)
    return value.tolist(), torch.autograd.grad(value.sum(), x)[0].tolist()


def test_the_check_values_match():
    activation = ReLTanh(lower=-1.5, upper=0.5, dtype=torch.float64)
    values, slopes = value_and_slope(activation, [-1.5, -9.0, 0.5, 9.0])
    assert values[0] == pytest.approx(-0.9051482536, abs=1e-10)
    assert slopes == pytest.approx([0.1807066389] * 2 + [0.7864477330] * 2, abs=1e-10)


@given(st.floats(-4, -1.5), st.floats(0, 0.5))
def test_value_and_slope_are_continuous_at_both_thresholds(lower, upper):
    activation = ReLTanh(lower=lower, upper=upper, dtype=torch.float64)
    for at in (lower, upper):
        for either_side in value_and_slope(activation, [at - 1e-9, at, at + 1e-9]):
            assert max(either_side) - min(either_side) < 3e-9


@pytest.mark.parametrize("offsets", [(-0.3, 0.2), (0.4, 0.7), (-1.0, -0.1)])
def test_gradcheck_passes_for_the_input_and_both_thresholds(offsets):
    x = torch.linspace(-4, 3, 12, dtype=torch.float64).view(3, 4).requires_grad_()
    offsets = torch.tensor(offsets, dtype=torch.float64, requires_grad=True)

    def function(x, offsets):
        return functional_call(ReLTanh(), {"offsets": offsets}, x)

    assert torch.autograd.gradcheck(function, (x, offsets))
    assert torch.autograd.gradgradcheck(function, (x, offsets))


@pytest.mark.parametrize("rule", ["gradient", "authors"])
@pytest.mark.parametrize("direction", [1, -1])
def test_bounds_hold_under_adam(rule, direction):
    activation = ReLTanh(rule=rule)
    optimiser = torch.optim.Adam(activation.parameters(), lr=0.3)
    for _ in range(40):
        optimiser.zero_grad()
        (direction * activation(torch.linspace(-6, 6, 25)).sum()).backward()
        optimiser.step()
        lower, upper = activation.thresholds.tolist()
        assert lower <= -1.5 and 0 <= upper <= 0.5


def test_both_thresholds_find_those_of_a_teacher():
    x = torch.linspace(-6, 6, 50)
    wanted = ReLTanh(lower=-2.2, upper=0.4)(x).detach()
    student = ReLTanh()
    optimiser = torch.optim.Adam(student.parameters(), lr=0.03)
    for _ in range(200):
        optimiser.zero_grad()
        (student(x) - wanted).square().mean().backward()
        optimiser.step()
    assert student.thresholds.tolist() == pytest.approx([-2.2, 0.4], abs=0.01)


def test_the_authors_rule_adds_the_mean_over_each_tail():
    activation = ReLTanh(lower=-2, upper=0.25, rule="authors")
    x = torch.tensor([[-3.0, 0.5], [0.0, 1.0]])
    delta = torch.tensor([[0.1, 0.2], [0.3, -0.4]])
    (delta * activation(x)).sum(1).mean().backward()
    torch.optim.SGD(activation.parameters(), lr=1).step()
    pulls = delta * -2 * x.tanh() * (1 - x.tanh() ** 2)
    expected = [-2 + pulls[0, 0], 0.25 + pulls[:, 1].mean()]
    torch.testing.assert_close(activation.thresholds, torch.stack(expected))


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16, torch.float32, torch.float64])
def test_the_output_keeps_the_type_of_the_input(dtype):
    x = torch.linspace(-5, 5, 11)
    for activation in (ReLTanh(), ReLTanh().to(dtype)):
        found = activation(x.to(dtype))
        found.sum().backward()
        assert found.dtype == dtype and activation.offsets.grad.isfinite().all()
        torch.testing.assert_close(found.float(), ReLTanh()(x), atol=0.05, rtol=0)


def test_it_runs_on_another_device_and_under_function_transforms():
    assert ReLTanh(device="meta")(torch.empty(3, device="meta")).device.type == "meta"
    x = torch.tensor([-3.0, 0.1, 2.0])
    slopes = vmap(jacrev(copy.deepcopy(ReLTanh())))(x)
    torch.testing.assert_close(slopes, 1 - x.clamp(-1.75, 0.25).tanh() ** 2)


@pytest.mark.parametrize("options", [{"lower": -1}, {"upper": 0.6}, {"upper": float("nan")}])
def test_a_start_out_of_bounds_is_refused(options):
    with pytest.raises(ShaftwiseError, match="Give lower <= "):
        ReLTanh(**options)


def test_the_rivals_follow_the_papers_formulas():
    x = torch.linspace(-30, 30, 301, dtype=torch.float64)
    torch.testing.assert_close(Swish()(x), x / (1 + torch.exp(-10 * x)))
    expected = torch.where(x >= 0, 10 * (1 - torch.exp(-x / 10)), torch.exp(x / 20) - 1)
    torch.testing.assert_close(Hexpo()(x), expected)
