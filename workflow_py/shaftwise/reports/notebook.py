"""Running a notebook with papermill, and turning what it displays into HTML with nbconvert."""

import json
import sys
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

import jupytext
import papermill
from jupyter_client.asynchronous import AsyncKernelClient
from jupyter_client.kernelspec import NATIVE_KERNEL_NAME
from markupsafe import Markup
from nbconvert import HTMLExporter
from nbformat import NotebookNode, from_dict
from papermill.clientwrap import PapermillNotebookClient
from papermill.engines import Engine, NotebookExecutionManager, papermill_engines

from shaftwise.errors import ShaftwiseError, suggestion
from shaftwise.reports.page import framed

Renderer = Callable[[Path, Mapping[str, Any], Path], str]


class _RunningKernelEngine(Engine):
    """Papermill's own engine connects anew for each notebook, which takes longer than a page."""

    @classmethod
    def execute_managed_notebook(
        cls, nb_man: NotebookExecutionManager, kernel_name: str, **options: Any
    ) -> None:
        runner = PapermillNotebookClient(nb_man, km=options["client"].parent)
        runner.kc = options["client"]
        runner.execute()


papermill_engines.register("shaftwise", _RunningKernelEngine)


def renderer(client: AsyncKernelClient) -> Renderer:
    """A function from a notebook, its parameters and its page's future path to HTML."""
    exporter = HTMLExporter(
        template_name="basic",
        exclude_input=True,
        exclude_input_prompt=True,
        exclude_output_prompt=True,
        embed_images=True,
    )
    return partial(_page, client, exporter)


def _page(
    client: AsyncKernelClient,
    exporter: HTMLExporter,
    path: Path,
    parameters: Mapping[str, Any],
    page: Path,
) -> str:
    notebook = _read(path)
    declared = papermill.inspect_notebook(notebook)
    if unknown := [name for name in parameters if name not in declared]:
        raise ShaftwiseError(
            f'{path} has no parameter "{unknown[0]}" in a cell tagged "parameters". '
            + suggestion(unknown[0], declared)
        )
    given = {"page": page, **parameters} if "page" in declared else parameters
    try:
        executed = papermill.execute_notebook(
            notebook,
            None,
            parameters=json.loads(json.dumps(dict(given), default=_plain)),
            engine_name="shaftwise",
            progress_bar=False,
            client=client,
        )
    except papermill.PapermillExecutionError as error:
        if error.ename == ShaftwiseError.__name__:
            raise ShaftwiseError(error.evalue) from None
        raise ShaftwiseError(
            f"{path} stopped with {error.ename}: {error.evalue}\nin this cell:\n{error.source}"
        ) from None
    for cell in executed.cells:
        for warning in [out for out in cell.get("outputs", []) if out.get("name") == "stderr"]:
            sys.stderr.write(warning.text)
            cell.outputs.remove(warning)
    body, _ = exporter.from_notebook_node(executed, {"metadata": {"path": str(path.parent)}})
    return framed(Markup(body))


def _plain(value: Any) -> Any:
    """Papermill passes on only what JSON can hold. Paths and dates go as text."""
    return value.tolist() if hasattr(value, "tolist") else str(value)


def _read(path: Path) -> NotebookNode:
    """An .ipynb file, or a script in one of jupytext's formats, set to run on this interpreter."""
    try:
        notebook = jupytext.reads(path.read_text(encoding="utf-8-sig"), fmt=path.suffix)
    except (OSError, ValueError) as error:
        raise ShaftwiseError(
            f"{path} can't be read as a notebook: {error}. "
            "Give an .ipynb file, or a .py file in jupytext's percent format."
        ) from None
    notebook.metadata.kernelspec = from_dict(
        {"name": NATIVE_KERNEL_NAME, "display_name": "Python", "language": "python"}
    )
    return notebook


def text_parameters(path: Path) -> set[str]:
    """The names of a notebook's parameters whose default is text."""
    declared = papermill.inspect_notebook(_read(path))
    return {name for name, about in declared.items() if about["default"].startswith(("'", '"'))}
