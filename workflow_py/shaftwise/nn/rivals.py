"""The activations that the ReLTanh paper compares it with.

So that a stack of networks needs no autograd graph, each function writes its values and slopes to
``value`` and ``slope``. It may overwrite ``x``. The two that torch lacks are also modules.
"""

import math
from collections.abc import Callable

import torch
from torch import Tensor
from torch.nn import functional

LEAK = 0.01
SWISH_GAIN = 10.0


class Constants:
    """Numbers as tensors. torch would convert a Python number anew for every operation."""

    def __init__(self, like: Tensor) -> None:
        numbers = like.new_tensor([0, 1, -1, SWISH_GAIN, -0.1 / math.log(2)])
        self.zero, self.one, self.minus_one, self.swish_gain, self.hexpo_gain = numbers.unbind()


def tanh_of_half(doubled: Tensor, out: Tensor, c: Constants) -> Tensor:
    """tanh(x) from 2x, as 2 σ(2x) - 1, which is over twice as fast on a CPU. Overwrites 2x."""
    return torch.add(c.minus_one, doubled.sigmoid_(), alpha=2, out=out)


def tanh(x: Tensor, value: Tensor, slope: Tensor, c: Constants) -> None:
    tanh_of_half(x.add_(x), value, c)
    torch.addcmul(c.one, value, value, value=-1, out=slope)


def relu(x: Tensor, value: Tensor, slope: Tensor, c: Constants) -> None:
    torch.clamp_min(x, 0, out=value)
    torch.gt(x, c.zero, out=slope)


def leaky_relu(x: Tensor, value: Tensor, slope: Tensor, c: Constants) -> None:
    torch.gt(x, c.zero, out=slope).clamp_min_(LEAK)
    torch.mul(x, slope, out=value)


def elu(x: Tensor, value: Tensor, slope: Tensor, c: Constants) -> None:
    torch.clamp_max(x, 0, out=slope).exp_()
    torch.sub(slope, c.one, out=value)
    torch.maximum(x, value, out=value)


def softplus(x: Tensor, value: Tensor, slope: Tensor, c: Constants) -> None:
    """x - ln σ(x). Below -30 it is 0 to within rounding, and further down σ would underflow."""
    torch.sigmoid(x.clamp_min_(-30), out=slope)
    torch.sub(x, slope.log(), out=value)


def swish(x: Tensor, value: Tensor, slope: Tensor, c: Constants) -> None:
    gate = torch.mul(x, c.swish_gain, out=slope).sigmoid_()
    torch.mul(x, gate, out=value)
    slope.add_(torch.addcmul(value, value, gate, value=-1, out=x), alpha=SWISH_GAIN)


def hexpo(x: Tensor, value: Tensor, slope: Tensor, c: Constants) -> None:
    above = torch.gt(x, c.zero, out=slope)
    height = torch.add(c.minus_one, above, alpha=11, out=value)  # 10 above zero, -1 below
    fading = functional.leaky_relu_(x, -0.5).mul_(c.hexpo_gain).exp2_()  # Of -x/10, or of x/20
    above.clamp_min_(1 / 20).mul_(fading)
    height.addcmul_(height, fading, value=-1)


RIVALS: dict[str, Callable[[Tensor, Tensor, Tensor, Constants], None]] = {
    function.__name__: function
    for function in (elu, softplus, leaky_relu, hexpo, swish, relu, tanh)
}


class Swish(torch.nn.Module):
    """x / (1 + exp(-10 x)): Swish with the fixed gain of Wang et al. 2019.

    >>> Swish()(torch.tensor([-0.1, 1.0]))
    tensor([-0.0269,  1.0000])
    """

    def forward(self, x: Tensor) -> Tensor:
        return functional.silu(SWISH_GAIN * x).div_(SWISH_GAIN)


class Hexpo(torch.nn.Module):
    """10 (1 - exp(-x/10)) above zero and exp(x/20) - 1 below, as in Wang et al. 2019.

    >>> Hexpo()(torch.tensor([-20.0, 10.0]))
    tensor([-0.6321,  6.3212])
    """

    def forward(self, x: Tensor) -> Tensor:
        # Above zero the exponent is -x/10 and the factor -10; below, x/20 and 1.
        return (functional.leaky_relu(x, -0.5) * -0.1).expm1() * (1 - 11 * (x > 0))
