"""Gradient descent with momentum: the baseline that Levenberg-Marquardt is compared with."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch

from shaftwise.shallow.network import Floats, ShallowNetwork

LEARNING_RATE = 0.03
MOMENTUM = 0.9


def descend(
    networks: Sequence[ShallowNetwork], Xs: Sequence[Floats], Ys: Sequence[Floats], *, steps: int
) -> tuple[list[ShallowNetwork], Floats]:
    """Full-batch SGD on the mean squared error of tanh networks of one shape, all at once.

    Returns the networks, and each one's error at the start and after every step.
    """
    scaled = [(X - own.centre) * own.gain for own, X in zip(networks, Xs, strict=True)]
    # Rows run along the last axis, where torch's loops are quick.
    inputs, targets, first, second = (
        torch.from_numpy(np.stack(arrays)).mT.contiguous()
        for arrays in (
            [np.column_stack([X, np.ones(len(X))]) for X in scaled],
            Ys,
            [own.hidden_layer for own in networks],
            [own.output_layer for own in networks],
        )
    )
    optimiser = torch.optim.SGD(
        [first.requires_grad_(), second.requires_grad_()], lr=LEARNING_RATE, momentum=MOMENTUM
    )
    losses = np.empty((len(networks), steps + 1))
    for step in range(steps + 1):
        outputs = torch.baddbmm(second[..., -1:], second[..., :-1], torch.tanh(first @ inputs))
        errors = (outputs - targets).square().mean(dim=(1, 2))
        losses[:, step] = errors.detach().numpy()
        if step < steps:
            optimiser.zero_grad()
            errors.sum().backward()
            optimiser.step()
    layers = zip(networks, first.detach().mT.numpy(), second.detach().mT.numpy(), strict=True)
    return [replace(own, hidden_layer=a, output_layer=b) for own, a, b in layers], losses
