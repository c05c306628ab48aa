"""Mini-batch descent on every network of a stack at once."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from shaftwise.models.sae.recipe import Schedule
from shaftwise.nn.stack import Stack

WARM_UP_SHARE = 0.1
BETAS = 0.9, 0.99


def stacked(arrays: Sequence[NDArray[Any]], device: torch.device) -> Tensor:
    """An array for each network, as one tensor."""
    return torch.from_numpy(np.stack(arrays, dtype=np.float32)).to(device)


def descend(
    stack: Stack,
    inputs: Tensor,
    targets: Tensor,
    *,
    link: Callable[[Tensor], Tensor],
    schedule: Schedule,
    batch_size: int,
    generators: Sequence[np.random.Generator],
) -> Iterator[int]:
    """Trains the stack, and yields the number of epochs done after each.

    ``inputs`` and ``targets`` are (network, row, column). The loss is the one whose gradient is
    ``link(output) - target``: half squared error for the identity, and cross-entropy for softmax
    or the sigmoid. Each network draws only from its own generator, so it learns the same in any
    company.
    """
    (networks, rows, width), device = inputs.shape, inputs.device
    table = torch.cat([inputs, inputs.new_ones(networks, rows, 1), targets], 2).flatten(0, 1)
    first_rows = rows * np.arange(networks)[:, None]
    shuffled = table.new_empty(networks, rows, table.shape[1])
    parts = (part.split(batch_size, 2) for part in shuffled.mT.tensor_split([width + 1], 1))
    batches = [(stack.pass_of(x.shape[2]), x, wanted) for x, wanted in zip(*parts, strict=True)]
    step = _optimiser(stack, schedule, schedule.epochs * len(batches))
    for epoch in range(schedule.epochs):
        orders = np.stack([generator.permutation(rows) for generator in generators]) + first_rows
        chosen = torch.from_numpy(orders.ravel()).to(device)
        torch.index_select(table, 0, chosen, out=shuffled.flatten(0, 1))
        if schedule.noise:
            for own, generator in zip(shuffled, generators, strict=True):
                noise = torch.from_numpy(generator.standard_normal((rows, width), np.float32))
                own[:, :width].add_(noise.to(device), alpha=schedule.noise)
        for current, x, wanted in batches:
            torch.sub(link(current.forward(x)), wanted, out=current.errors)
            current.backward(keep=schedule.momentum or 0.0)
            step()
            current.bound_thresholds()
        yield epoch + 1


def _optimiser(stack: Stack, schedule: Schedule, steps: int) -> Callable[[], object]:
    """One step of the schedule. torch's optimisers cost more to call than this takes in all."""
    if schedule.momentum is not None:
        # The backward pass has already folded the momentum into the gradients.
        return lambda: stack.parameters.sub_(stack.gradients, alpha=schedule.learning_rate)

    progress = (np.arange(steps) + 0.5) / steps
    shape = np.minimum(progress / WARM_UP_SHARE, (1 - progress) / (1 - WARM_UP_SHARE))
    rates = enumerate((schedule.learning_rate * shape).tolist(), 1)
    gradients = stack.gradients
    mean, square, size = (torch.zeros_like(gradients) for _ in range(3))
    floor = gradients.new_tensor(1e-16)

    def adamw() -> None:
        count, rate = next(rates)
        stack.all_weights.sub_(stack.all_weights, alpha=rate * schedule.weight_decay)
        mean.lerp_(gradients, 1 - BETAS[0])
        square.lerp_(torch.mul(gradients, gradients, out=size), 1 - BETAS[1])
        unbiased = rate * math.sqrt(1 - BETAS[1] ** count) / (1 - BETAS[0] ** count)
        torch.add(square, floor, out=size).rsqrt_()
        stack.parameters.addcmul_(mean, size, value=-unbiased)

    return adamw
