"""The wheel holds the workflow, and runs it outside the checkout."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from workspace import Workspace

ROOT = Path(__file__).resolve().parents[2]
BUNDLE = ROOT / "workflow_py" / "shaftwise" / "bundle"


def files_in(folder):
    found = (path for path in folder.rglob("*") if "__pycache__" not in path.parts)
    return {path for path in found if not path.is_dir()}


def test_the_package_links_to_every_file_of_the_workflow():
    """maturin follows links to files, but not to folders. Add one with ``ln -sr``."""
    folders = ["rules", "config", "notebooks", "profiles"]
    expected = {ROOT / "Snakefile"}.union(*(files_in(ROOT / folder) for folder in folders))
    assert {ROOT / link.relative_to(BUNDLE): link.resolve() for link in files_in(BUNDLE)} == {
        path: path for path in expected
    }


@pytest.mark.skipif(
    not os.environ.get("SHAFTWISE_TEST_WHEEL"),
    reason="needs a wheel: set SHAFTWISE_TEST_WHEEL to one from `maturin build`",
)
def test_the_installed_wheel_runs_a_built_in_study(tmp_path):
    site = tmp_path / "site"
    install = [sys.executable, "-m", "pip", "install", "--no-deps", "--no-index", "--target", site]
    subprocess.run([*install, os.environ["SHAFTWISE_TEST_WHEEL"]], check=True, capture_output=True)
    options = ["--config", "quick=true", "offline=true"]
    done = Workspace(tmp_path).shaftwise("run", "gear_rig", *options, PYTHONPATH=str(site))
    assert str(site / "shaftwise" / "bundle" / "config" / "config.yaml") in done.stderr
    assert str(ROOT / "config") not in done.stderr
    page = tmp_path / "results" / "gear_rig" / "reports" / "speed" / "1200.html"
    assert "simulated" in page.read_text().lower()
