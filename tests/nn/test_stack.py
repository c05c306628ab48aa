from itertools import pairwise

import pytest
import torch
from torch import nn

from shaftwise.nn import ReLTanh
from shaftwise.nn.stack import Activation, Stack

WIDTHS = [6, 9, 7, 3]
PLAIN = {
    Activation("reltanh"): ReLTanh,
    Activation("reltanh", "authors"): lambda: ReLTanh(rule="authors"),
    Activation("tanh"): nn.Tanh,
    Activation("relu"): nn.ReLU,
    Activation("leaky_relu"): nn.LeakyReLU,
    Activation("elu"): nn.ELU,
    Activation("softplus"): nn.Softplus,
    Activation("swish"): lambda: lambda x: x / (1 + torch.exp(-10 * x)),
    Activation("hexpo"): lambda: (
        lambda x: torch.where(x >= 0, 10 * (1 - torch.exp(-x / 10)), torch.exp(x / 20) - 1)
    ),
}


def autograd_steps(weights, activation, batches, *, rate, momentum):
    weights = [layer.clone().requires_grad_() for layer in weights]
    units = [PLAIN[activation]() for _ in weights[1:]]
    rectifiers = [unit.double() for unit in units if isinstance(unit, ReLTanh)]
    own = {"lr": 1, "momentum": 0} if activation.rule == "authors" else {}
    groups = [{"params": weights}, {"params": [unit.offsets for unit in rectifiers], **own}]
    optimiser = torch.optim.SGD(groups, lr=rate, momentum=momentum)
    for x, y in batches:
        for layer, unit in zip(weights, [*units, nn.Identity()], strict=True):
            x = unit(x @ layer[:-1] + layer[-1])
        optimiser.zero_grad()
        nn.functional.cross_entropy(x, y).backward()
        optimiser.step()
    return weights, [unit.thresholds for unit in rectifiers]


def test_a_stack_trains_as_plain_torch_trains_each_network():
    torch.manual_seed(0)
    activations = [activation for activation in PLAIN for _ in range(2)]
    count = len(activations)
    weights = [0.6 * torch.randn(count, a + 1, b).double() for a, b in pairwise(WIDTHS)]
    batches = [(torch.randn(n, 6).double(), torch.randint(3, (n,))) for n in (8, 8, 5, 8)]
    stack = Stack(weights, activations)
    for x, y in batches:
        current = stack.pass_of(len(x))
        outputs = current.forward(nn.functional.pad(x, (0, 1), value=1).T.expand(count, -1, -1))
        current.errors.copy_(outputs.softmax(1) - nn.functional.one_hot(y, 3).T)
        current.backward(keep=0.5)
        stack.parameters.sub_(stack.gradients, alpha=0.05)
        current.bound_thresholds()

    for place, activation in enumerate(activations):
        start = [layer[place] for layer in weights]
        expected, thresholds = autograd_steps(start, activation, batches, rate=0.05, momentum=0.5)
        torch.testing.assert_close([layer[place] for layer in stack.weights], expected)
        if thresholds:
            torch.testing.assert_close(stack.thresholds[:, place], torch.stack(thresholds))


@pytest.mark.parametrize("rows", [1, 128, 300])
def test_outputs_cover_any_number_of_rows(rows):
    torch.manual_seed(0)
    first, second, x = torch.randn(2, 4, 5), torch.randn(2, 6, 2), torch.randn(2, rows, 3)
    stack = Stack([first, second], [Activation("relu")] * 2)
    hidden = (x @ first[:, :-1] + first[:, -1:]).relu()
    torch.testing.assert_close(stack.outputs(x, layer=0), hidden)
    torch.testing.assert_close(stack.outputs(x), hidden @ second[:, :-1] + second[:, -1:])
