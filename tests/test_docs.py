"""The manual's examples run, and its links and references match the code."""

import re
from pathlib import Path

import pytest

import shaftwise as sw
from shaftwise.command.app import app
from shaftwise.features.catalogue import FEATURE_SETS
from shaftwise.models.spec import STEP_NAMES
from shaftwise.studies.sources import RecordingsSource, TableSource
from shaftwise.studies.study import Study

ROOT = Path(__file__).parents[1]
PAGES = {path.name: path for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}


def text_of(name):
    return PAGES[name].read_text(encoding="utf-8")


def examples_in(name):
    return re.findall(r"^```python\n(.*?)^```", text_of(name), re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize("name", [name for name in PAGES if examples_in(name)])
def test_a_pages_examples_run(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec(compile("\n".join(examples_in(name)), name, "exec"), {"__name__": "__main__"})


@pytest.mark.parametrize("name", PAGES)
def test_a_pages_links_lead_somewhere(name):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text_of(name)):
        target = PAGES[name].parent / (file or name)
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


def test_every_key_of_a_study_is_documented():
    keys = [*Study.model_fields, *RecordingsSource.model_fields, *TableSource.model_fields]
    names = [*keys, *FEATURE_SETS, *STEP_NAMES]
    assert [name for name in names if f"`{name}`" not in text_of("study.md")] == []


def test_every_public_name_exists_and_is_documented():
    assert all(getattr(sw, name) for name in sw.__all__)
    assert [name for name in sw.__all__ if f"`{name}`" not in text_of("library.md")] == []


def test_every_command_is_documented():
    names = [command.callback.__name__ for command in app.registered_commands]
    assert [name for name in names if f"`shaftwise {name} " not in text_of("commands.md")] == []
