import re
import tomllib
from pathlib import Path

import yaml

ROOT = Path(__file__).parents[2]
CONDA_NAMES = {
    "matplotlib": "matplotlib-base",
    "nbconvert": "nbconvert-core",
    "torch": "pytorch-cpu",
}


def test_the_conda_route_pins_everything_that_the_pip_route_installs():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    wanted = [*project["dependencies"], *project["optional-dependencies"]["dev"]]
    names = {re.split(r"[<>=]", requirement)[0] for requirement in wanted}
    *conda, pip = yaml.safe_load((ROOT / "environment.yml").read_text())["dependencies"]
    pinned = {pin.partition("=")[0] for pin in [*conda, *pip["pip"]] if "=" in pin}
    assert {CONDA_NAMES.get(name, name) for name in names} <= pinned
