"""What a run leaves its user with: an index of the finished studies, and why any job failed."""

import sys
from collections.abc import Iterable
from pathlib import Path

from shaftwise.command.plan.jobs import JobFiles
from shaftwise.errors import ShaftwiseError


def _reported(results: str) -> set[str]:
    pages = Path(results).glob("*/reports/index.html")
    return {p.parents[1].name for p in pages if (p.parents[1] / "provenance.json").is_file()}


def index_job(jobs: JobFiles, results: str, planned: Iterable[str]) -> str:
    """The index lists this run's studies, and those that earlier runs left in the folder."""
    return jobs.file("index", names=sorted({*planned, *_reported(results)}))


def announce(results: str) -> None:
    if (page := Path(results, "index.html")).is_file():
        print(f"\nThe report is at {page.resolve()}\n", file=sys.stderr)


def explain_failure(results: str, *, since: float) -> None:
    """Index the studies that did finish, and end on the errors that this run's jobs logged."""
    if finished := sorted(_reported(results)):
        from shaftwise.reports.rendering import render_index

        try:
            render_index(Path(results), finished)
            announce(results)
        except (ShaftwiseError, OSError) as error:
            print(f"The index of the finished studies was not written: {error}", file=sys.stderr)
    for log in sorted(Path(results).glob("*/logs/*.log")):
        if log.stat().st_mtime >= since:
            _, found, cause = log.read_text(encoding="utf-8", errors="replace").partition("Error: ")
            if found:
                print(f"\nA job failed. From {log}:\n{cause}", file=sys.stderr)
