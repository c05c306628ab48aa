"""Dense networks of one shape, run side by side. A single network is a stack of one.

Tensors are (network, unit, row). A layer's weights are (network, input + 1, unit), with the bias
as the last input, so a layer of every network is one batched product. The backward pass is written
out because, at these sizes, recording an autograd graph costs more than the arithmetic.
"""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import groupby
from typing import NamedTuple

import torch
from torch import Tensor

from shaftwise.nn.rectifiers import Rectifiers
from shaftwise.nn.reltanh import STARTS, Rule
from shaftwise.nn.rivals import RIVALS, Constants

ROWS_AT_ONCE = 128
"""Rows in a pass that only predicts: few enough for a layer of a large stack to stay in cache."""


class Activation(NamedTuple):
    name: str
    rule: Rule = "gradient"
    """How ReLTanh's thresholds learn."""


class Stack:
    """The parameters of networks that differ only in their values and their activation."""

    def __init__(
        self,
        weights: Sequence[Tensor],
        activations: Sequence[Activation],
        *,
        activate_output: bool = False,
    ) -> None:
        self.activations = list(activations)
        self.depth = len(weights) - (not activate_output)
        """How many layers have an activation."""
        starts = weights[0].new_tensor([STARTS[each.rule] for each in activations])
        parts = [*weights, starts.expand(self.depth, -1, -1)]
        self.parameters = torch.cat([part.reshape(-1) for part in parts])
        """One flat tensor, so that an optimiser's step is a few operations for the whole stack."""
        self.gradients = torch.zeros_like(self.parameters)

        def views(flat: Tensor) -> list[Tensor]:
            pieces = flat.split([part.numel() for part in parts])
            return [piece.view(part.shape) for piece, part in zip(pieces, parts, strict=True)]

        *self.weights, self.thresholds = views(self.parameters)
        *self.weight_gradients, self.threshold_gradients = views(self.gradients)
        self.all_weights = self.parameters[: -self.thresholds.numel()]
        self.groups: list[tuple[Activation, slice]] = []
        for activation, members in groupby(activations):
            first = self.groups[-1][1].stop if self.groups else 0
            self.groups.append((activation, slice(first, first + len(list(members)))))
        self._passes: dict[int, Pass] = {}

    def pass_of(self, rows: int) -> "Pass":
        """The buffers for a batch of this many rows."""
        if rows not in self._passes:
            self._passes[rows] = Pass(self, rows)
        return self._passes[rows]

    @torch.inference_mode()
    def outputs(self, inputs: Tensor, *, layer: int = -1) -> Tensor:
        """What a layer gives for ``inputs``. Both are (network, row, unit)."""
        found = []
        for piece in inputs.split(ROWS_AT_ONCE, 1):
            current = self.pass_of(piece.shape[1])
            current.forward(torch.nn.functional.pad(piece, (0, 1), value=1).mT)
            found.append(current.values[layer].mT.clone())
        return torch.cat(found, 1)


class _Layer:
    """One layer's buffers for a batch, with every view that a step needs made once."""

    def __init__(self, stack: Stack, index: int, rows: int) -> None:
        weights = stack.weights[index]
        networks, _, units = weights.shape
        self.forward_weights, self.backward_weights = weights.mT, weights[:, :-1]
        self.gradients = stack.weight_gradients[index]
        self.sums, self.slopes, self.errors = weights.new_empty(3, networks, units, rows)
        self.errors_by_row = self.errors.mT
        self.values_and_one = weights.new_ones(networks, units + 1, rows)
        self.values = self.values_and_one[:, :-1] if index < stack.depth else self.sums
        self.activations: list[Callable[[], object]] = []
        self.error_copies: list[Callable[[], object]] = []


class Pass:
    """A forward and a backward pass of a stack over a fixed number of rows."""

    def __init__(self, stack: Stack, rows: int) -> None:
        self.rows = rows
        self._layers = [_Layer(stack, index, rows) for index in range(len(stack.weights))]
        self._rectifiers = []
        constants = Constants(stack.parameters)
        widths = [layer.shape[2] for layer in stack.weights[: stack.depth]]
        for activation, members in stack.groups:
            if activation.name == "reltanh":
                learned = stack.thresholds[:, members], stack.threshold_gradients[:, members]
                self._rectifiers.append(own := Rectifiers(*learned, activation.rule, widths, rows))
            for index, layer in enumerate(self._layers[: stack.depth]):
                if activation.name in RIVALS:
                    function = RIVALS[activation.name]
                else:
                    function = own.in_layer(index)
                    copy = partial(own.upstreams[index].copy_, layer.errors[members])
                    layer.error_copies.append(copy)
                views = layer.sums[members], layer.values[members], layer.slopes[members]
                layer.activations.append(partial(function, *views, constants))
        self.values = [layer.values for layer in self._layers]
        """Each layer's output in the last forward pass."""
        self.errors = self._layers[-1].errors
        """The caller writes here each row's d(loss)/d(output) before ``backward``."""

    def forward(self, inputs: Tensor) -> Tensor:
        """``inputs`` is (network, feature + 1, row), and its last feature is 1."""
        self._inputs = inputs
        for layer in self._layers:
            torch.bmm(layer.forward_weights, inputs, out=layer.sums)
            for activate in layer.activations:
                activate()
            inputs = layer.values_and_one
        return self.values[-1]

    def backward(self, *, keep: float = 0.0) -> None:
        """Sets the stack's gradients to ``keep`` times themselves plus those of the mean loss.

        Thresholds under the authors' rule have no gradient: they take their step here.
        """
        share = 1 / self.rows
        downwards = self._layers[::-1]
        for layer, below in zip(downwards, [*downwards[1:], None], strict=True):
            for copy in layer.error_copies:
                copy()
            if layer.activations:
                layer.errors.mul_(layer.slopes)
            inputs = below.values_and_one if below else self._inputs
            layer.gradients.baddbmm_(inputs, layer.errors_by_row, beta=keep, alpha=share)
            if below:
                torch.bmm(layer.backward_weights, layer.errors, out=below.errors)
        for rectifiers in self._rectifiers:
            rectifiers.learn(keep=keep, share=share)

    def bound_thresholds(self) -> None:
        """To be called after each step of the optimiser."""
        for rectifiers in self._rectifiers:
            rectifiers.bound()
