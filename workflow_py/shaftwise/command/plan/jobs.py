"""Handing a job its settings."""

import hashlib
from importlib.metadata import version
from pathlib import Path
from typing import Any

from pydantic_core import to_json

from shaftwise.outputs import atomic

_FOLDER = Path(".snakemake", "shaftwise")
_VERSION = version("shaftwise")


def job_file(*, watching: Any = None, **arguments: Any) -> str:
    """The path of a JSON file with a step's arguments, named by the hash of its contents.

    As a rule's param, it reruns the job exactly when the arguments, the release or what it is
    ``watching`` change, and it keeps users' text out of shell commands.
    """
    contents = to_json({"version": _VERSION, "watching": watching, "arguments": arguments})
    path = _FOLDER / f"{hashlib.sha256(contents).hexdigest()[:24]}.json"
    if not path.is_file():
        with atomic(path) as draft:
            draft.write_bytes(contents)
    return str(path)


def stamp(path: Path | None) -> tuple[int, int, int] | None:
    """A file's size, time of change and permissions, or None if it doesn't exist."""
    try:
        found = path.stat() if path else None
    except OSError:
        return None
    return (found.st_size, found.st_mtime_ns, found.st_mode) if found else None
