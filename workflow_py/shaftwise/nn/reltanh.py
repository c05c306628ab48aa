"""ReLTanh: tanh whose saturated ends are replaced by its tangents at two learnable thresholds."""

import inspect
from typing import Any, Literal

import torch
from torch import Tensor

from shaftwise.errors import ShaftwiseError, suggestion

Rule = Literal["gradient", "authors"]

HIGHEST_LOWER = -1.5
HIGHEST_UPPER = 0.5
STARTS: dict[Rule, tuple[float, float]] = {"gradient": (-1.75, 0.25), "authors": (-1.5, 0.0)}
"""λ- and λ+ before training. The true gradient of λ+ is zero at the authors' start."""

LIMITS = (-torch.inf, 0.0), (HIGHEST_LOWER, HIGHEST_UPPER)
"""The least and the greatest (λ-, λ+)."""
# For λ- and λ+: the bound from which an offset is measured, the way from there into the range, and
# the period of mirroring between two bounds.
_GEOMETRY = torch.tensor(
    [[HIGHEST_LOWER, 0], [-1, 1], [0, 2 * HIGHEST_UPPER]], dtype=torch.float32, device="cpu"
).unbind()

times_slope = torch.ops.aten.tanh_backward.default
"""a (1 - b²) in one pass: for b = tanh(x), a times the slope at x."""


def mirrored(offsets: Tensor) -> tuple[Tensor, Tensor]:
    """(λ-, λ+) for these offsets from (-1.5, 0), along the last axis, mirrored at their bounds.

    The true gradient would never move a λ+ that was once clipped to 0. The second result is 1
    where a rising offset moves its threshold inwards, and otherwise -1.
    """
    origin, inwards, period = (
        _GEOMETRY if offsets.is_cpu else (row.to(offsets.device) for row in _GEOMETRY)
    )
    wrapped = torch.addcmul(offsets, offsets.round(), period, value=-1)
    return origin + wrapped.copysign(inwards), inwards.copysign(wrapped)


class _Function(torch.autograd.Function):
    """The gradients in closed form, which takes about half the passes of plain autograd."""

    generate_vmap_rule = True

    @staticmethod
    def forward(*inputs: Any) -> tuple[Tensor, ...]:
        x, offsets, _ = inputs
        thresholds, directions = mirrored(offsets)
        lower, upper = thresholds.to(x.dtype).unbind()
        inner = x.maximum(lower).minimum(upper)
        level, beyond = inner.tanh(), x - inner
        return times_slope(beyond, level).add_(level), level, beyond, directions

    @staticmethod
    def setup_context(ctx: Any, inputs: tuple[Any, ...], output: tuple[Tensor, ...]) -> None:
        x, offsets, ctx.rule = inputs
        ctx.mark_non_differentiable(*output[1:])
        ctx.set_materialize_grads(False)
        ctx.save_for_backward(x, offsets, *output[1:])

    @staticmethod
    def backward(ctx: Any, upstream: Tensor | None, *_: None) -> tuple[Tensor | None, ...]:
        if upstream is None:
            return None, None, None
        x, offsets, level, beyond, directions = ctx.saved_tensors
        if torch.is_grad_enabled():  # A second derivative needs these as functions of the inputs.
            level, beyond = _Function.forward(x, offsets, ctx.rule)[1:3]
        through = times_slope(upstream, level)
        if ctx.rule == "authors":
            return through, -_authors_steps(upstream, x, beyond), None
        # On a tail, df/dλ is tanh''(λ) (x - λ), and tanh'' = -2 tanh tanh'.
        pulls, beyond = _wide(through * level), _wide(beyond)
        sums = torch.stack([pulls.dot(beyond.clamp_max(0)), -pulls.dot(beyond.relu())])
        return through, (sums + sums) * directions, None


# torch would otherwise work this out at every call, which is felt in a narrow layer.
_Function.forward.__signature__ = inspect.signature(_Function.forward)  # type: ignore[attr-defined]


def _authors_steps(upstream: Tensor, x: Tensor, beyond: Tensor) -> Tensor:
    """What the authors' code adds to (λ-, λ+): the mean of δ tanh''(x) over each one's tail."""
    batch, level, beyond = len(x) if x.dim() > 1 else 1, _wide(x).tanh(), beyond.flatten()
    pulls = times_slope(-2 * batch * _wide(upstream) * level, level)
    tails = torch.stack([beyond < 0, beyond > 0])
    return (tails * pulls).sum(1) / tails.sum(1).clamp_min(1)


def _wide(values: Tensor) -> Tensor:
    """Flat, and in single precision at least: a sum over a batch would overflow in half."""
    return values.flatten() if values.element_size() >= 4 else values.flatten().float()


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
        offsets = self._clipped() if self.rule == "authors" else self.offsets
        return mirrored(offsets)[0].to(offsets.dtype)

    def _clipped(self) -> Tensor:
        limits = self.offsets.new_tensor(LIMITS) - self.offsets.new_tensor([HIGHEST_LOWER, 0])
        return self.offsets.clamp(*limits)

    def forward(self, x: Tensor) -> Tensor:
        if self.rule == "authors":
            # The authors clip after each update, which a module can only do before its next use.
            self.offsets.data.copy_(self._clipped().detach())
        x = x if x.is_floating_point() else x.to(self.offsets.dtype)
        return _Function.apply(x, self.offsets, self.rule)[0]

    def extra_repr(self) -> str:
        return f"rule={self.rule!r}"
