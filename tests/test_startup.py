import subprocess
import sys

import pytest

HEAVY = ["torch", "matplotlib", "sklearn", "scipy", "polars", "pydantic", "snakemake"]


@pytest.mark.parametrize("module", ["shaftwise", "shaftwise.command.app"])
def test_starting_loads_nothing_heavy(module):
    code = f"import sys, {module}; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    )
    assert set(HEAVY) & set(loaded.stdout.split()) == set()
