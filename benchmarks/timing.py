"""Times our code and a peer side by side."""

import time
import tracemalloc
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from threadpoolctl import threadpool_limits


@dataclass(frozen=True, kw_only=True)
class Case:
    """One piece of work, done by Shaftwise and by a peer."""

    work: str
    peer: str = "none"
    ours: Callable[[], Any]
    theirs: Callable[[], Any] | None = None
    """None where no plain way does the same, so that only our time and memory are shown."""
    agree: Callable[[Any, Any], None] | None = None
    """Given our result and the peer's, raises unless they agree."""
    step: float | None = None
    """The ratio that must be reached. Without one, a case is marked short if ours is slower."""
    goal: float | None = None
    threads: int = 1
    cost: Callable[[Any], float] | None = None
    """Where the work is counted and not timed: the count, from a result."""
    note: Callable[[float], str] | None = None
    """Given our time in seconds, a remark such as the throughput reached."""


@dataclass(frozen=True)
class Timing:
    ours: float
    theirs: float | None
    peak_bytes: int


def _seconds(call: Callable[[], Any], clock: Callable[[], float]) -> tuple[float, Any]:
    start = clock()
    result = call()
    return clock() - start, result


def measure(case: Case, *, budget: float, clock: Callable[[], float]) -> Timing:
    """The best of alternating runs, for about ``budget`` seconds, after checking the results."""
    with threadpool_limits(case.threads):
        tracemalloc.start()
        result = case.ours()
        peak_bytes = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        if case.theirs is None:
            return Timing(min(_seconds(case.ours, clock)[0] for _ in range(2)), None, peak_bytes)
        theirs, expected = _seconds(case.theirs, clock)
        case.agree(result, expected)
        if case.cost:
            return Timing(case.cost(result), case.cost(expected), peak_bytes)
        del result, expected
        ours = _seconds(case.ours, clock)[0]
        deadline = time.perf_counter() + budget
        while time.perf_counter() < deadline:
            theirs = min(theirs, _seconds(case.theirs, clock)[0])
            ours = min(ours, _seconds(case.ours, clock)[0], _seconds(case.ours, clock)[0])
    return Timing(ours, theirs, peak_bytes)
