"""Dividing a study's recordings among a few jobs."""

import hashlib
from collections import defaultdict
from collections.abc import Mapping

MOST_FILES = 256
MOST_BYTES = 400_000_000
_EARLY_LIMITS = {0: 1 / 8, 1: 1 / 2}
"""The first two halvings come sooner, so that a study of middling size keeps several cores busy."""


def batches(sizes: Mapping[str, int]) -> dict[str, list[str]]:
    """Files by batch name, given each file's size in bytes.

    A batch holds the files whose names' hashes start with its bits, and is halved while it is too
    large. So adding, changing or removing a file leaves all the other batches as they were.
    """
    bits = {
        file: f"{int.from_bytes(hashlib.sha256(file.encode()).digest()):0256b}" for file in sizes
    }
    found, pending = {}, [("", sorted(sizes))]
    while pending:
        prefix, files = pending.pop()
        load = max(len(files) / MOST_FILES, sum(sizes[file] for file in files) / MOST_BYTES)
        if load <= _EARLY_LIMITS.get(len(prefix), 1) or len(files) == 1:
            found[f"batch{prefix}"] = files
            continue
        halves = defaultdict(list)
        for file in files:
            halves[bits[file][: len(prefix) + 1]].append(file)
        pending += halves.items()
    return dict(sorted(found.items()))
