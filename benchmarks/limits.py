"""What one core of this machine can do, and the share of that which a kernel reaches."""

import subprocess
import time
from functools import cache, partial
from pathlib import Path
from timeit import repeat

import numpy as np
from threadpoolctl import threadpool_limits


@cache
def operations_a_second() -> float:
    """Float64 multiply-adds in registers. BLAS would do, but it may not use the widest vectors."""
    command = ["cargo", "run", "--quiet", "--release", "-p", "shaftwise-simd", "--example", "peak"]
    return float(subprocess.check_output(command, cwd=Path(__file__).parents[1] / "rust_core"))


@cache
def bytes_a_second() -> float:
    """BLAS's dot product of two arrays that no cache holds."""
    left, right = np.ones((2, 1 << 24))
    with threadpool_limits(1):
        times = repeat(partial(np.dot, left, right), timer=time.process_time, repeat=7, number=1)
    return 2 * left.nbytes / min(times)


def arithmetic_share(operations: float, seconds: float) -> str:
    """A multiply-add counts as two operations."""
    rate = operations / seconds
    return f"{rate / 1e9:.1f} GFLOP/s, {rate / operations_a_second():.0%} of the core's peak"


def memory_share(bytes_moved: float, seconds: float) -> str:
    rate = bytes_moved / seconds
    return f"{rate / 1e9:.1f} GB/s, {rate / bytes_a_second():.0%} of the memory's rate"
