"""Running notebooks with papermill and turning what they display into HTML with nbconvert."""

import json
import os
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory, gettempdir
from typing import Any

import jupytext
import papermill
from jupyter_client.asynchronous import AsyncKernelClient
from jupyter_client.kernelspec import NATIVE_KERNEL_NAME, KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from jupyter_core.utils import run_sync
from markupsafe import Markup
from nbconvert import HTMLExporter
from nbformat import NotebookNode, from_dict
from papermill.clientwrap import PapermillNotebookClient
from papermill.engines import Engine, NotebookExecutionManager, papermill_engines

from shaftwise.errors import ShaftwiseError, suggestion
from shaftwise.reports.page import framed

# A socket's whole path must fit in about 100 bytes, and a cluster's TMPDIR may not leave room.
_LONGEST_SOCKET_FOLDER = 70
_START_SECONDS = 300
# Figures are many small objects, and collecting as often as Python does slows pages by a sixth.
_SET_UP = "import gc; gc.set_threshold(50_000)"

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


@contextmanager
def notebook_renderer() -> Iterator[Renderer]:
    """Yield a function from a notebook, its parameters and its page's future path to HTML.

    All calls share one kernel: this interpreter, whatever kernels the user has installed. It talks
    over sockets in a folder of its own, so reports rendered together can't race for a port.
    """
    parent = gettempdir() if len(os.fsencode(gettempdir())) <= _LONGEST_SOCKET_FOLDER else "/tmp"
    with TemporaryDirectory(dir=parent) as private:
        kernel = AsyncKernelManager(
            kernel_name=NATIVE_KERNEL_NAME,
            kernel_spec_manager=KernelSpecManager(kernel_dirs=[]),
            transport="ipc",
            ip=f"{private}/socket",
            connection_file=f"{private}/connection.json",
        )
        run_sync(kernel.start_kernel)(
            extra_arguments=[
                "--HistoryManager.enabled=False",
                f"--InteractiveShellApp.exec_lines={_SET_UP}",
            ],
            env={**os.environ, "IPYTHONDIR": private},
        )
        client = kernel.client()
        try:
            client.start_channels()
            exporter = HTMLExporter(
                template_name="basic",
                exclude_input=True,
                exclude_input_prompt=True,
                exclude_output_prompt=True,
                embed_images=True,
            )
            run_sync(client.wait_for_ready)(timeout=_START_SECONDS)
            client.allow_stdin = False
            yield partial(_page, client, exporter)
        finally:
            client.stop_channels()
            run_sync(kernel.shutdown_kernel)(now=True)


def _page(
    client: AsyncKernelClient,
    exporter: HTMLExporter,
    path: Path,
    parameters: Mapping[str, Any],
    page: Path,
) -> str:
    notebook = read_notebook(path)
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


def read_notebook(path: Path) -> NotebookNode:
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
