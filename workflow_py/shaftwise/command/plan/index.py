"""Keeping ``index.html`` true to the studies in a results folder."""

import sys
from collections.abc import Iterable
from pathlib import Path

from shaftwise.command.plan.jobs import job_file
from shaftwise.errors import ShaftwiseError


def _reported(results: str) -> set[str]:
    pages = Path(results).glob("*/reports/index.html")
    return {p.parents[1].name for p in pages if (p.parents[1] / "provenance.json").is_file()}


def index_job(results: str, planned: Iterable[str]) -> str:
    """The index lists this run's studies, and those that earlier runs left in the folder."""
    return job_file(names=sorted({*planned, *_reported(results)}))


def announce(results: str, *, after_failure: bool = False) -> None:
    """Say where the report is. After a failure, first index the studies that did finish."""
    page = Path(results, "index.html").resolve()
    if after_failure:
        from shaftwise.reports.rendering import render_index

        if not (finished := sorted(_reported(results))):
            return
        try:
            render_index(Path(results), finished)
        except (ShaftwiseError, OSError):
            return  # The failed job has already said what is wrong.
        print(f"A job failed. These studies have a report: {', '.join(finished)}.", file=sys.stderr)
    if page.is_file():
        print(f"The report is at {page}", file=sys.stderr)
