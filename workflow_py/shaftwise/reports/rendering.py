"""Rendering one notebook, or all the pages of a study."""

import os
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from shaftwise.errors import ShaftwiseError, suggestion
from shaftwise.evaluation.results import StudyResults
from shaftwise.outputs import atomic, write_text
from shaftwise.reports.kernel import notebook_renderer
from shaftwise.reports.page import page_path
from shaftwise.reports.site import condition_pages
from shaftwise.studies.bundle import WORKFLOW
from shaftwise.threads import thread_count

NOTEBOOKS = WORKFLOW / "notebooks"
_PAGES_WORTH_A_KERNEL = 4


def render(
    notebook: str | os.PathLike[str],
    parameters: Mapping[str, Any],
    output: str | os.PathLike[str],
) -> None:
    """Run a notebook with ``parameters`` and write what it displays as one HTML file.

    ``notebook`` is ``"study"``, ``"condition"``, ``"index"``, or the path of an ``.ipynb`` file or
    of a ``.py`` file in jupytext's percent format. A parameter named ``page`` is set to ``output``.
    """
    path, output = notebook_path(notebook), page_path(output)
    with notebook_renderer() as renderer:
        write_text(output, renderer(path, parameters, output))


def render_study(folder: Path) -> None:
    """Write ``folder/reports``: the study's page, and one for each value of each condition.

    The pages are shared out among a kernel for each of the job's threads.
    """
    results, reports = StudyResults(folder), folder / "reports"
    pages = [
        (NOTEBOOKS / "condition.py", {"condition": condition, "value": value}, path)
        for (condition, value), path in condition_pages(results).items()
    ]
    if own := results.study.reports.notebook:
        # Last, since whatever a user's notebook changes stays in its kernel.
        pages.append((own, {}, Path("index.html")))
    else:
        pages.insert(0, (NOTEBOOKS / "study.py", {}, Path("index.html")))
    waiting = iter(pages)

    def work(draft: Path) -> None:
        with notebook_renderer() as renderer:
            for notebook, parameters, path in waiting:
                html = renderer(notebook, {"folder": folder, **parameters}, reports / path)
                write_text(draft / path, html)

    kernels = max(1, min(thread_count(None), len(pages) // _PAGES_WORTH_A_KERNEL))
    with atomic(reports) as draft, ThreadPoolExecutor(kernels) as pool:
        list(pool.map(work, [draft] * kernels))


def notebook_path(notebook: str | os.PathLike[str]) -> Path:
    """The file of a notebook given by built-in name or by path."""
    built_in = {path.stem: path for path in sorted(NOTEBOOKS.glob("*.py"))}
    path = built_in.get(os.fspath(notebook), Path(notebook))
    if not path.is_file():
        raise ShaftwiseError(
            f'"{notebook}" is neither a file nor a built-in notebook. '
            + suggestion(os.fspath(notebook), built_in)
        )
    return path
