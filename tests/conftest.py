import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, max_examples=25, deadline=None, database=None)
settings.load_profile("seeded")


def _folder_from(variable):
    if not Path(os.environ.get(variable) or os.devnull).is_dir():
        pytest.skip(f"needs real recordings: set {variable} to their folder")
    return Path(os.environ[variable])


@pytest.fixture(scope="session")
def mirror():
    return _folder_from("SHAFTWISE_MIRROR")


@pytest.fixture(scope="session")
def samples():
    return _folder_from("SHAFTWISE_SAMPLES")
