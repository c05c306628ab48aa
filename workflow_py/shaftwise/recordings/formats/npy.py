"""NumPy's NPY and NPZ files. Pickled objects in them are never loaded."""

from pathlib import Path

import numpy as np

from shaftwise.recordings.channel import Channel
from shaftwise.recordings.formats.arrays import channels_of


def read(path: Path) -> list[Channel]:
    """The columns of an array, named 1, 2 and so on, or the fields of a record array or NPZ."""
    with path.open("rb") as stream:
        stored = np.load(stream, allow_pickle=False)
        if not isinstance(stored, np.ndarray):
            return channels_of(dict(stored), path)
    fields = stored.dtype.names
    return channels_of({name: stored[name] for name in fields} if fields else {"": stored}, path)
