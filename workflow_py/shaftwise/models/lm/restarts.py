"""Several networks trained side by side, and the weight decay that suits them."""

from collections.abc import Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from dataclasses import dataclass, replace
from threading import Event
from typing import Any

import numpy as np
from numpy.typing import NDArray

from shaftwise.shallow.network import Floats, ShallowNetwork
from shaftwise.shallow.training import Rows, Schedule, Training, train

CROSS_ENTROPY_DECAYS = tuple(8 / 4**rung for rung in range(7))
SQUARED_ERROR_DECAYS = tuple(30 / 8**rung for rung in range(11))
WORSE = 1.02
"""A validation error of this many times the least ends the search."""


@dataclass(frozen=True)
class Restarts:
    """The data, and the threads that may work on it."""

    X: Floats
    Y: Floats
    threads: int
    at_once: int
    """The most networks that memory allows to train together."""

    def train(
        self,
        networks: Sequence[ShallowNetwork],
        schedule: Schedule,
        rows: Sequence[Rows] | None = None,
    ) -> list[Training]:
        """Train each network, on its own rows if those are given."""
        workers = min(self.threads, self.at_once, len(networks))
        abandoned = Event()

        def check() -> None:
            if abandoned.is_set():
                raise CancelledError

        def run(index: int) -> Training:
            own, threads = rows and rows[index], self.threads // workers
            return train(
                networks[index], self.X, self.Y, schedule, rows=own, threads=threads, check=check
            )

        if workers == 1:
            return [run(index) for index in range(len(networks))]
        with ThreadPoolExecutor(workers) as pool:
            try:
                return list(pool.map(run, range(len(networks))))
            finally:
                abandoned.set()  # Only this thread sees Ctrl-C.


@dataclass(frozen=True)
class DecaySearch:
    """The networks at the best weight decay, and how it was found."""

    networks: list[ShallowNetwork]
    weight_decay: float
    errors: dict[float, float]
    """The mean squared error of the predictions on the validation rows, at each decay tried."""
    stages: list[list[Training]]
    """For each decay tried, each restart's run."""


def search_decay(
    restarts: Restarts,
    networks: list[ShallowNetwork],
    schedule: Schedule,
    splits: list[tuple[Rows, Rows]],
    generator: np.random.Generator,
) -> DecaySearch:
    """Relax the weight decay stage by stage, until the validation error rises.

    Each stage goes on from the last, and all together take under 3/4 of ``schedule.max_iter``.
    """
    squared = networks[0].loss == "squared_error"
    stage_steps, steps_left = max(schedule.max_iter // 8, 1), 3 * schedule.max_iter // 4
    errors: dict[float, float] = {}
    stages, found = [], {}
    for decay in SQUARED_ERROR_DECAYS if squared else CROSS_ENTROPY_DECAYS:
        stage = replace(schedule, weight_decay=decay, max_iter=min(stage_steps, steps_left))
        stages.append(restarts.train(networks, stage, [rows for rows, _ in splits]))
        found[decay] = [run.network for run in stages[-1]]
        misses = [
            network.predict(restarts.X[held]) - restarts.Y[held]
            for network, (_, held) in zip(found[decay], splits, strict=True)
            if len(held)
        ]
        errors[decay] = float(np.mean(np.concatenate(misses) ** 2))
        steps_left -= max(run.n_iter for run in stages[-1])
        if not steps_left or errors[decay] > WORSE * min(errors.values()):
            break
        networks = [_shaken(network, decay, generator) for network in found[decay]]
    best = min(errors, key=errors.__getitem__)
    return DecaySearch(found[best], best, errors, stages)


def _shaken(
    network: ShallowNetwork, decay: float, generator: np.random.Generator
) -> ShallowNetwork:
    """Strong decay leaves units at zero or alike: a saddle, which Gauss-Newton can't leave."""
    weights = network.weights
    spread = 0.3 * min(decay, 1) ** 0.5 / len(network.hidden_layer) ** 0.5
    return network.with_weights(weights + spread * generator.standard_normal(len(weights)))


def joined_history(runs: Sequence[Training], decays: Sequence[float]) -> dict[str, NDArray[Any]]:
    """The histories of one restart's stages as one: its start, and then each accepted step."""
    pieces, solves = [], 0
    for run, decay in zip(runs, decays, strict=True):
        piece = run.history | {"weight_decay": np.full(run.n_iter + 1, decay)}
        piece["solves"] = piece["solves"] + solves
        pieces.append({key: values[bool(pieces) :] for key, values in piece.items()})
        solves += run.n_solves
    return {key: np.concatenate([piece[key] for piece in pieces]) for key in pieces[0]}
