import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from bs4 import BeautifulSoup

from shaftwise.errors import ShaftwiseError
from shaftwise.reports.kernel import notebook_renderer
from shaftwise.reports.rendering import render

NOTEBOOK = """\
# %% tags=["parameters"]
word = "default"

# %% [markdown]
# # My own report

# %%
import sys
secret_name = 1 / len(word)
print(word, sys.executable)
print("a warning", file=sys.stderr)
"""


@pytest.fixture
def notebook(tmp_path):
    path = tmp_path / "mine.py"
    path.write_bytes(NOTEBOOK.replace("\n", "\r\n").encode("utf-8-sig"))
    return path


@pytest.fixture(scope="module")
def renderer():
    with notebook_renderer() as running:
        yield running


def test_a_page_shows_output_and_no_code(renderer, notebook, tmp_path):
    word = '"); <b>é\\'
    page = BeautifulSoup(renderer(notebook, {"word": word}, tmp_path), "html.parser")
    assert page.title.text == "My own report"
    assert f"{word} {sys.executable}" in page.main.text
    assert "secret_name" not in page.text
    assert "a warning" not in page.text
    assert page.script is None


def test_a_misspelt_parameter_is_refused(renderer, notebook, tmp_path):
    with pytest.raises(ShaftwiseError, match=r'no parameter "wrod".*Did you mean "word"'):
        renderer(notebook, {"wrod": "a"}, tmp_path)


def test_a_failing_cell_is_named(renderer, notebook, tmp_path):
    with pytest.raises(ShaftwiseError, match=r"(?s)mine.py stopped with ZeroDivision.*secret_name"):
        renderer(notebook, {"word": ""}, tmp_path)


def test_a_file_that_is_no_notebook_is_refused(renderer, tmp_path):
    (tmp_path / "cut.ipynb").write_text('{"cells": [')
    with pytest.raises(ShaftwiseError, match=r"cut.ipynb can't be read as a notebook"):
        renderer(tmp_path / "cut.ipynb", {}, tmp_path)


def test_a_notebook_is_never_written_over(notebook):
    with pytest.raises(ShaftwiseError, match=r"ends in .html"):
        render(notebook, {}, notebook)


def test_reports_rendered_together_keep_apart(notebook, tmp_path, monkeypatch):
    # A kernel installed under the usual name must not be the one that runs.
    spec = tmp_path / "kernels" / "python3" / "kernel.json"
    spec.parent.mkdir(parents=True)
    spec.write_text('{"argv": ["false"], "display_name": "other", "language": "python"}')
    monkeypatch.setenv("JUPYTER_PATH", str(tmp_path))
    words = ["first", "second", "third"]
    with ThreadPoolExecutor(len(words)) as pool:
        list(pool.map(lambda w: render(notebook, {"word": w}, tmp_path / f"{w}.html"), words))
    for word in words:
        assert f"{word} {sys.executable}" in (tmp_path / f"{word}.html").read_text()
