"""Keeping two runs out of one study's folder."""

import fcntl
import os
import sys
from collections.abc import Iterable
from pathlib import Path

from shaftwise.outputs import remove_drafts


def claim(folders: Iterable[Path]) -> None:
    """Lock each folder until this process ends, and clear what a killed run left half written.

    Snakemake's own lock is a file, which outlives ``kill -9`` and then blocks the rerun.
    """
    for folder in folders:
        folder.mkdir(parents=True, exist_ok=True)
        try:
            lock = os.open(folder / ".lock", os.O_CREAT | os.O_WRONLY, 0o666)
            fcntl.lockf(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            sys.exit(f"Error: another run is writing to {folder}. Wait for it, or stop it.")
        remove_drafts(folder)
