"""NumPy's NPY and NPZ files. Pickled objects in them are never loaded."""

from pathlib import Path

import numpy as np

from shaftwise.recordings.channel import Channel
from shaftwise.recordings.formats.arrays import channels_of


def read(path: Path) -> list[Channel]:
    """The columns of an array, named 1, 2 and so on, or the fields of a record array or NPZ."""
    stored = np.load(path, mmap_mode="r", allow_pickle=False)
    if not isinstance(stored, np.ndarray):
        with stored:
            return channels_of(dict(stored), path)
    if stored.squeeze().ndim < 2 and not stored.dtype.names:
        stored = np.load(path)  # All of it is wanted, and a copy of the map would double it.
    fields = stored.dtype.names
    return channels_of({name: stored[name] for name in fields} if fields else {"": stored}, path)
