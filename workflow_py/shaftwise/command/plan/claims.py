"""Keeping a run from overwriting a user's files, another study's results or another run's."""

import fcntl
import os
import sys
from collections.abc import Iterable
from pathlib import Path

from shaftwise.errors import ShaftwiseError
from shaftwise.outputs import remove_drafts, write_text
from shaftwise.studies.bundle import built_in_studies

_ELSEWHERE = "Move it, or choose another place with --config results=FOLDER."


def own_folder(folder: Path, study: Path) -> None:
    """Mark the folder as this study's, unless it holds something else."""
    marker = folder / "work" / "study.txt"
    # Relative, so that a project can be moved whole.
    name = "" if study in built_in_studies().values() else os.path.relpath(study, folder.resolve())
    if marker.is_file():
        if (owner := marker.read_text(encoding="utf-8")) == name:
            return
        other = (folder.resolve() / owner).resolve()
        if (not owner or other.is_file()) and (folder / "logs").is_dir():
            whose = other if owner else "a built-in study"
            raise ShaftwiseError(
                f"{folder} holds the results of {whose}, not {study}. {_ELSEWHERE}"
            )
    elif folder.exists() and not marker.parent.is_dir() and any(folder.iterdir()):
        raise ShaftwiseError(f"{folder} holds files that Shaftwise didn't write. {_ELSEWHERE}")
    write_text(marker, name)


def own_index(page: Path) -> None:
    if page.is_file() and b'name="generator" content="Shaftwise"' not in page.read_bytes():
        raise ShaftwiseError(f"{page} was not written by Shaftwise. {_ELSEWHERE}")


def lock(folders: Iterable[Path]) -> None:
    """Lock each folder until this process ends, and clear what a killed run left half written.

    Snakemake's own lock is a file, which outlives ``kill -9`` and then blocks the rerun.
    """
    for folder in folders:
        folder.mkdir(parents=True, exist_ok=True)
        try:
            held = os.open(folder / ".lock", os.O_CREAT | os.O_WRONLY, 0o666)
            fcntl.lockf(held, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            sys.exit(f"Error: another run is writing to {folder}. Wait for it, or stop it.")
        remove_drafts(folder)
