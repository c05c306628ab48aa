"""How many threads a call may use."""

import os


def thread_count(n_jobs: int | None) -> int:
    """``n_jobs`` as a count. -1 is every core; None is ``OMP_NUM_THREADS``, or else every core.

    Snakemake sets ``OMP_NUM_THREADS`` to a job's ``threads``.
    """
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    cores = cores or 1
    if n_jobs is None:
        limit = os.environ.get("OMP_NUM_THREADS", "")
        return max(1, int(limit)) if limit.isdigit() else cores
    return max(1, n_jobs if n_jobs > 0 else cores + 1 + n_jobs)
