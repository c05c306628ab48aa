"""ReLTanh in a stack of networks: its values and slopes, and how its thresholds learn."""

from collections.abc import Callable, Sequence

import torch
from torch import Tensor

from shaftwise.nn.reltanh import HIGHEST_LOWER, LIMITS, Rule, mirrored, times_slope
from shaftwise.nn.rivals import Constants, tanh_of_half


class Rectifiers:
    """Every ReLTanh of the networks that share a threshold rule, for a batch of ``rows``.

    The layers' units lie end to end in its buffers, so that all thresholds learn in one go.
    ``thresholds`` and ``gradients`` are (layer, network, 2).
    """

    def __init__(
        self, thresholds: Tensor, gradients: Tensor, rule: Rule, widths: Sequence[int], rows: int
    ) -> None:
        self.thresholds, self.gradients, self.rule = thresholds, gradients, rule
        self._constants = Constants(thresholds)
        self._limits = thresholds.new_tensor(LIMITS).unbind()
        self._origin = thresholds.new_tensor([HIGHEST_LOWER, 0])
        # Once a pass is over, `learn` turns these into the terms of its sums.
        self._buffers = thresholds.new_empty(4, thresholds.shape[1], sum(widths), rows)
        self._upstream, self._doubled, self._beyond, self._spare = self._buffers.unbind()
        self.upstreams, self._doubleds, self._beyonds = (
            whole.split(list(widths), 1) for whole in self._buffers[:3]
        )
        """The backward pass copies each layer's d(loss)/d(value) to ``upstreams``."""
        self._units_of_layer = torch.block_diag(*(thresholds.new_ones(1, n) for n in widths))

    def in_layer(self, index: int) -> Callable[[Tensor, Tensor, Tensor, Constants], None]:
        """A function like those in ``RIVALS``."""
        lower, upper = self.thresholds[index, :, :, None, None].unbind(1)
        doubled, beyond = self._doubleds[index], self._beyonds[index]

        def reltanh(x: Tensor, value: Tensor, slope: Tensor, c: Constants) -> None:
            if self.rule == "authors":
                torch.add(x, x, out=doubled)
            inner = torch.minimum(torch.maximum(x, lower, out=slope), upper, out=slope)
            torch.sub(x, inner, out=beyond)
            level = tanh_of_half(inner.add_(inner), x, c)
            torch.addcmul(c.one, level, level, value=-1, out=slope)
            torch.addcmul(level, slope, beyond, out=value)

        return reltanh

    def learn(self, *, keep: float, share: float) -> None:
        """Takes the authors' step, or adds ``share`` of the gradients to ``keep`` of the last."""
        # tanh'' = -2 tanh tanh', and the -2 comes last.
        if self.rule == "authors":
            level = tanh_of_half(self._doubled, self._doubled, self._constants)
            level.addcmul_(level, torch.mul(level, level, out=self._spare), value=-1)
            pulls = self._upstream.mul_(level)
            above = torch.gt(self._beyond, self._constants.zero, out=self._spare)
            below = self._beyond.lt_(self._constants.zero)
            torch.mul(pulls, above, out=self._doubled)
            pulls.mul_(below)
            sums, counts = self._totals(self._buffers).split(2, -1)
            self.thresholds.addcdiv_(sums, counts.clamp_min(1), value=-2)
        else:
            torch.clamp_min(self._beyond, 0, out=self._doubled).mul_(self._upstream)
            self._upstream.mul_(self._beyond.clamp_max_(0))
            level = self.thresholds.tanh()
            found = times_slope(self._totals(self._buffers[:2]) * level, level)
            self.gradients.mul_(keep).add_(found, alpha=-2 * share)

    def _totals(self, terms: Tensor) -> Tensor:
        """From (term, network, unit, row) to (layer, network, term)."""
        return torch.stack([self._units_of_layer @ term.T for term in terms.sum(3)], -1)

    def bound(self) -> None:
        if self.rule == "authors":
            self.thresholds.clamp_(*self._limits)
        else:
            self.thresholds.copy_(mirrored(self.thresholds - self._origin)[0])
