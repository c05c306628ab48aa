"""ReLTanh: tanh whose saturated ends are replaced by its tangents at two learnable thresholds."""

from collections.abc import Callable
from typing import Any, Literal

import torch
from torch import Tensor

from shaftwise.errors import ShaftwiseError, suggestion

Rule = Literal["gradient", "authors"]

HIGHEST_LOWER = -1.5
HIGHEST_UPPER = 0.5
STARTS: dict[Rule, tuple[float, float]] = {"gradient": (-1.75, 0.25), "authors": (-1.5, 0.0)}
"""λ- and λ+ before training. The true gradient of λ+ is zero at the authors' start."""


def reltanh(
    x: Tensor,
    lower: Tensor,
    upper: Tensor,
    *,
    tanh: Callable[[Tensor], Tensor] = torch.tanh,
    out: tuple[Tensor, Tensor, Tensor] | None = None,
) -> tuple[Tensor, Tensor, Tensor]:
    """The function, its slope, and how far each ``x`` lies beyond the nearer threshold."""
    value, slope, beyond = out or (None, None, None)
    inner = torch.minimum(torch.maximum(x, lower), upper)
    beyond = torch.sub(x, inner, out=beyond)
    level = tanh(inner)
    slope = torch.addcmul(level.new_ones(()), level, level, value=-1, out=slope)
    return torch.addcmul(level, slope, beyond, out=value), slope, beyond


def _bend(x: Tensor, tanh: Callable[[Tensor], Tensor] = torch.tanh) -> Tensor:
    """The second derivative of tanh."""
    level = tanh(x)
    return 2 * torch.addcmul(-level, level, level * level)


def threshold_gradients(
    upstream: Tensor,
    beyond: Tensor,
    thresholds: Tensor,
    *,
    total: Callable[[Tensor], Tensor] = torch.sum,
) -> Tensor:
    """The loss's gradient for (λ-, λ+): tanh''(λ) Σ δ (x - λ) over each one's tail.

    ``total`` sums over the entries that share a pair of thresholds.
    """
    tails = beyond.clamp_max(0), beyond.clamp_min(0)
    return _bend(thresholds) * torch.stack([total(upstream * tail) for tail in tails], -1)


def authors_steps(
    upstream: Tensor,
    x: Tensor,
    beyond: Tensor,
    *,
    total: Callable[[Tensor], Tensor] = torch.sum,
    tanh: Callable[[Tensor], Tensor] = torch.tanh,
) -> Tensor:
    """What the authors' code adds to (λ-, λ+): the mean of δ tanh''(x) over each one's tail."""
    side, pulls = beyond.sign(), upstream * _bend(x, tanh)
    tails = side.clamp_max(0).neg(), side.clamp_min(0)
    return torch.stack([total(pulls * tail) / total(tail).clamp_min(1) for tail in tails], -1)


def bounded(thresholds: Tensor, rule: Rule) -> Tensor:
    """(λ-, λ+) along the last axis, brought within λ- <= -1.5 and 0 <= λ+ <= 0.5.

    The authors clip. Under the true gradient a value is mirrored at its bound, because a λ+ that
    was once clipped to 0 would stay there.
    """
    if rule == "gradient":
        return _mirrored(thresholds)[0]
    lower, upper = thresholds.unbind(-1)
    return torch.stack([lower.clamp_max(HIGHEST_LOWER), upper.clamp(0, HIGHEST_UPPER)], -1)


def _mirrored(thresholds: Tensor) -> tuple[Tensor, Tensor]:
    """The thresholds within their bounds, and which of them now move the other way."""
    lower, upper = thresholds.unbind(-1)
    wrapped = torch.stack([lower, upper.remainder(2 * HIGHEST_UPPER)], -1)
    highest = thresholds.new_tensor([HIGHEST_LOWER, HIGHEST_UPPER])
    flipped = wrapped > highest
    return torch.where(flipped, highest + highest - wrapped, wrapped), flipped


class _ReLTanhFunction(torch.autograd.Function):
    """The gradients in closed form, which takes about half the passes of plain autograd."""

    generate_vmap_rule = True

    @staticmethod
    def forward(x: Tensor, unbounded: Tensor, rule: Rule) -> tuple[Tensor, ...]:
        thresholds, flipped = _mirrored(unbounded)
        return *reltanh(x, *thresholds.to(x.dtype).unbind()), thresholds, flipped

    @staticmethod
    def setup_context(ctx: Any, inputs: tuple[Any, ...], output: tuple[Tensor, ...]) -> None:
        x, unbounded, ctx.rule = inputs
        ctx.mark_non_differentiable(*output[1:])
        ctx.set_materialize_grads(False)
        ctx.save_for_backward(x, unbounded, *output[1:])

    @staticmethod
    def backward(ctx: Any, upstream: Tensor | None, *_: None) -> tuple[Tensor | None, ...]:
        if upstream is None:
            return None, None, None
        x, unbounded, *found = ctx.saved_tensors
        if torch.is_grad_enabled():  # A second derivative needs these as functions of the inputs.
            found = list(_ReLTanhFunction.forward(x, unbounded, ctx.rule)[1:])
        slope, beyond, thresholds, flipped = found
        # Sums over a whole batch would overflow in half precision.
        wide = torch.promote_types(x.dtype, torch.float32)
        pulls, beyond = upstream.to(wide), beyond.to(wide)
        if ctx.rule == "authors":
            batch = len(x) if x.dim() > 1 else 1
            gradients = -authors_steps(batch * pulls, x.to(wide), beyond)
        else:
            gradients = threshold_gradients(pulls, beyond, thresholds)
        return upstream * slope, torch.where(flipped, -gradients, gradients), None


class ReLTanh(torch.nn.Module):
    """Rectified linear tanh (Wang, Qin, Wang, Xiang, Chen 2019, Neurocomputing 363).

    With c = clip(x, λ-, λ+), f(x) = tanh(c) + (1 - tanh(c)²)(x - c). The two thresholds are
    learnable, and stay within λ- <= -1.5 and 0 <= λ+ <= 0.5 under any optimiser.

    Parameters
    ----------
    lower, upper
        λ- and λ+ before training: by default -1.75 and 0.25, or -1.5 and 0 under the authors' rule.
    rule
        ``"gradient"`` is the true gradient. ``"authors"`` is the update in the authors' code,
        which is no gradient. Plain SGD at a rate of 1 on this module's parameter applies it
        exactly, for a loss that is a mean over the first axis.

    Examples
    --------
    >>> activation = ReLTanh(lower=-1.5, upper=0.5)
    >>> activation(torch.tensor([-1.5, 0.0, 2.0])).detach()
    tensor([-0.9051,  0.0000,  1.6418])
    """

    def __init__(
        self,
        *,
        lower: float | None = None,
        upper: float | None = None,
        rule: Rule = "gradient",
        device: torch.device | str | None = None,
        dtype: torch.dtype | None = None,
    ) -> None:
        super().__init__()
        if rule not in STARTS:
            raise ShaftwiseError(f'ReLTanh has no rule "{rule}". {suggestion(rule, STARTS)}')
        lower = STARTS[rule][0] if lower is None else lower
        upper = STARTS[rule][1] if upper is None else upper
        if not (-torch.inf < lower <= HIGHEST_LOWER and 0 <= upper <= HIGHEST_UPPER):
            raise ShaftwiseError(
                f"ReLTanh can't start at lower={lower}, upper={upper}. "
                f"Give lower <= {HIGHEST_LOWER} and 0 <= upper <= {HIGHEST_UPPER}."
            )
        self.rule = rule
        # Measured from the inner bounds, so that weight decay draws the thresholds towards those.
        offsets = [lower - HIGHEST_LOWER, float(upper)]
        self.offsets = torch.nn.Parameter(torch.tensor(offsets, device=device, dtype=dtype))

    @property
    def thresholds(self) -> Tensor:
        """λ- and λ+, as they now apply."""
        return bounded(self._unbounded(), self.rule)

    def _unbounded(self) -> Tensor:
        return self.offsets + self.offsets.new_tensor([HIGHEST_LOWER, 0])

    def forward(self, x: Tensor) -> Tensor:
        if self.rule == "authors":
            # The authors clip after each update, which a module can only do before its next use.
            self.offsets.data.add_((self.thresholds - self._unbounded()).detach())
        x = x if x.is_floating_point() else x.to(self.offsets.dtype)
        return _ReLTanhFunction.apply(x, self._unbounded(), self.rule)[0]

    def extra_repr(self) -> str:
        return f"rule={self.rule!r}"
