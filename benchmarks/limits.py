"""What one core of this machine can do, and the share of that which a kernel reaches."""

import time
from collections.abc import Callable
from functools import cache, partial
from timeit import repeat

import numpy as np
from threadpoolctl import threadpool_limits


def _best(work: Callable[[], object], runs: int) -> float:
    with threadpool_limits(1):
        return min(repeat(work, timer=time.process_time, repeat=runs, number=1))


@cache
def operations_a_second() -> float:
    """BLAS's float64 matrix product: the nearest to the core's peak that Python can measure."""
    square = np.ones((600, 600))
    return 2 * 600**3 / _best(partial(np.matmul, square, square.copy(), out=square.copy()), 25)


@cache
def bytes_a_second() -> float:
    """BLAS's dot product of two arrays that no cache holds."""
    left, right = np.ones((2, 1 << 24))
    return 2 * left.nbytes / _best(partial(np.dot, left, right), 7)


def arithmetic_share(operations: float, seconds: float) -> str:
    """A multiply-add counts as two operations."""
    rate = operations / seconds
    return f"{rate / 1e9:.1f} GFLOP/s, {rate / operations_a_second():.0%} of `dgemm`"


def memory_share(bytes_moved: float, seconds: float) -> str:
    rate = bytes_moved / seconds
    return f"{rate / 1e9:.1f} GB/s, {rate / bytes_a_second():.0%} of the memory's rate"
