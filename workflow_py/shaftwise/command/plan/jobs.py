"""Handing each job its settings."""

import hashlib
from importlib.metadata import version
from pathlib import Path
from typing import Any

from pydantic_core import to_json

from shaftwise.outputs import atomic

_VERSION = version("shaftwise")


class JobFiles:
    """JSON files with the arguments of steps, each named by the hash of its contents.

    As a rule's input, such a file reruns the job exactly when its arguments, the release or what
    it is ``watching`` change. It also keeps users' text out of shell commands.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._current: set[Path] = set()

    def file(self, job: str, **arguments: Any) -> str:
        """The path of the job's file, which is written if it is new."""
        path, contents = self._named(job, **arguments)
        if not path.is_file():
            with atomic(path) as draft:
                draft.write_bytes(contents)
        self._current.add(path)
        return str(path)

    def is_new(self, job: str, **arguments: Any) -> bool:
        return not self._named(job, **arguments)[0].is_file()

    def _named(self, job: str, *, watching: Any = None, **arguments: Any) -> tuple[Path, bytes]:
        contents = to_json({"version": _VERSION, "watching": watching, "arguments": arguments})
        return self.folder / job / f"{hashlib.sha256(contents).hexdigest()[:24]}.json", contents

    def forget_earlier(self) -> None:
        """Delete these jobs' earlier files, so that going back to a setting counts as a change."""
        for current in self._current:
            for path in current.parent.iterdir():
                if path.stem != current.stem:
                    path.unlink(missing_ok=True)


def stamp(path: Path | None) -> tuple[int, int, int] | None:
    """A file's size, time of change and permissions, or None if it doesn't exist."""
    try:
        found = path.stat() if path else None
    except OSError:
        return None
    return (found.st_size, found.st_mtime_ns, found.st_mode) if found else None
