"""What a run leaves its user with: an index of the finished studies, and why any job failed."""

import sys
from collections.abc import Iterable
from pathlib import Path

from shaftwise.command.plan.jobs import JobFiles
from shaftwise.errors import ShaftwiseError


def _reported(results: str) -> set[str]:
    """The studies whose report is no older than their settings."""
    found = set()
    for page in Path(results).glob("*/reports/index.html"):
        folder = page.parents[1]
        changes = [job.stat().st_mtime for job in folder.glob("work/jobs/*/*.json")]
        if (folder / "provenance.json").is_file() and page.stat().st_mtime >= max(
            changes, default=0
        ):
            found.add(folder.name)
    return found


def index_job(jobs: JobFiles, results: str, planned: Iterable[str]) -> str:
    """The index lists this run's studies, and those that earlier runs left in the folder."""
    return jobs.file("index", names=sorted({*planned, *_reported(results)}))


def announce(results: str) -> None:
    if (page := Path(results, "index.html")).is_file():
        print(f"\nThe report is at {page.resolve()}\n", file=sys.stderr)


def explain_failure(results: str, *, since: float) -> None:
    """Index the studies that did finish, and end on the errors that this run's jobs logged."""
    Path(results, "index.html").unlink(missing_ok=True)
    if finished := sorted(_reported(results)):
        from shaftwise.reports.pages.index import write_index

        try:
            write_index(Path(results), finished)
            announce(results)
        except (ShaftwiseError, OSError) as error:
            print(f"The index of the finished studies was not written: {error}", file=sys.stderr)
    for log in sorted(Path(results).glob("*/logs/*.log")):
        if log.stat().st_mtime >= since:
            _, found, cause = log.read_text(encoding="utf-8", errors="replace").partition("Error: ")
            if found:
                print(f"\nA job failed. From {log}:\n{cause}", file=sys.stderr)
