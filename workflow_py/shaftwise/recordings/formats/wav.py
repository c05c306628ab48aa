"""WAV files, through SciPy."""

import warnings
from pathlib import Path

import numpy as np
from scipy.io import wavfile

from shaftwise.recordings.channel import Channel, Rate, as_samples


def read(path: Path) -> list[Channel]:
    """The tracks, named 1, 2 and so on. Whole numbers become fractions of full scale."""
    # Recorders add chunks of their own, which SciPy skips with a warning.
    with warnings.catch_warnings(action="ignore", category=wavfile.WavFileWarning):
        rate, stored = wavfile.read(path)
    channels = []
    for place, track in enumerate(np.atleast_2d(stored.T), 1):
        samples = as_samples(track)
        if stored.dtype.kind != "f":
            samples *= 2.0 ** (1 - 8 * stored.dtype.itemsize)
        if stored.dtype.kind == "u":
            samples -= 1
        channels.append(
            Channel(name=str(place), samples=samples, rate=Rate(float(rate)) if rate else None)
        )
    return channels
