"""The page that gives every study's headline, and the way in."""

from pathlib import Path
from typing import Any

from shaftwise.errors import ShaftwiseError
from shaftwise.evaluation.results import StudyResults
from shaftwise.reports.blocks import Block, Heading, Navigation, Paragraph, Strong, Table
from shaftwise.reports.pages.data import extent, left_out
from shaftwise.reports.pages.scores import published_rows, split_meaning
from shaftwise.reports.phrases import METRIC_NAMES, interval, score
from shaftwise.reports.site import PathLike, condition_links, study_link


def finished_studies(folder: PathLike, names: list[str] | None = None) -> list[StudyResults]:
    """The named studies under ``folder``, or all that have a report."""
    if names is None:
        names = sorted(path.parents[1].name for path in Path(folder).glob("*/reports/index.html"))
    if not names:
        raise ShaftwiseError(f"{folder} holds no finished study. Name the results folder.")
    return [StudyResults(Path(folder, name)) for name in names]


def headlines(studies: list[StudyResults], *, page: PathLike) -> list[Block]:
    """Each study's result on its strictest split."""
    return [
        Heading("Shaftwise results", level=1),
        Table([_headline(results, page) for results in studies]),
    ]


def _headline(results: StudyResults, page: PathLike) -> dict[str, Any]:
    row: dict[str, Any] = {"Study": study_link(results.name, results, page=page)}
    if found := results.headline:
        span = interval(found.metric, found.low, found.high)
        row["Result"] = [Strong(score(found.metric, found.value)), f" {METRIC_NAMES[found.metric]}"]
        row["95% interval"] = span or None
        row["Tested on"] = f"{split_meaning(results, found.split)} ({found.split} split)"
    return row | {"Data": "simulated" if results.study.simulated else "real"}


def claims(studies: list[StudyResults], *, page: PathLike) -> list[Block]:
    """Each published figure beside the one measured here."""
    rows = [
        {"Study": study_link(results.name, results, page=page)} | row
        for results in studies
        for row in published_rows(results)
    ]
    return [Heading("Beside published figures"), Table(rows)] if rows else []


def contents(studies: list[StudyResults], *, page: PathLike) -> list[Block]:
    """What each study is, with links to all of its pages."""
    blocks: list[Block] = [Heading("The studies")]
    for results in studies:
        rows: dict[str, list[Any]] = {"": [study_link("Report", results, page=page)]}
        for (condition, _), target in condition_links(results, page=page).items():
            rows.setdefault(condition, []).append(target)
        blocks += [
            Heading(results.title, level=3),
            Paragraph(f"{results.study.description} It rests on {extent(results)}."),
            Navigation(rows),
            *left_out(results)[1:],
        ]
    return blocks
