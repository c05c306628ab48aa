"""The shape of a window's spectrum, as levels in bands of equal width."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from pydantic import Field

from shaftwise.errors import ShaftwiseError
from shaftwise.features.feature_set import FeatureSet, Windows
from shaftwise.signal.fourier import rfft

SAMPLES_AT_ONCE = 1 << 16
TOP = 0.45
"""Of the sample rate. Above it lies the roll-off of a recorder or resampler, not the machine."""
DEPTH = 1e-12
"""No line counts as weaker than this share of a window's strongest."""


class SpectrumFeatures(FeatureSet):
    """The mean level in dB of each band's lines, less the mean over the bands.

    A fault rings the structure's resonances, which stay where they are when speed or load
    changes, while tones move from band to band. A mean of levels, unlike one of powers, is little
    swayed by a tone. Leaving out the overall level makes the features free of the sensor's gain.
    Each is named by its band's centre.
    """

    bands: int = Field(default=64, ge=2, le=4096)

    def compute(self, windows: Windows) -> dict[str, NDArray[np.floating]]:
        starts, lengths = windows.bounds[:, 0], np.diff(windows.bounds).ravel()
        if (fewest_lines := int(TOP * lengths.min())) < self.bands:
            raise ShaftwiseError(
                f"a window of {lengths.min()} samples can't fill {self.bands} bands. "
                f"Lengthen the window, or give the spectrum {fewest_lines} bands or fewer."
            )
        levels = np.empty((len(starts), self.bands))
        for length in np.unique(lengths):
            every = sliding_window_view(windows.recording.samples, length)
            rows, size = np.flatnonzero(lengths == length), max(1, SAMPLES_AT_ONCE // length)
            taper = np.hanning(length)
            for some in np.split(rows, range(size, len(rows), size)):
                levels[some] = self._levels(every[starts[some]].astype(float, copy=False), taper)
        levels -= levels.mean(axis=1, keepdims=True)
        centres = (np.arange(self.bands) + 0.5) * TOP * windows.recording.rate / self.bands
        return {f"{hz:.5g}_hz": column for hz, column in zip(centres, levels.T, strict=True)}

    def _levels(self, rows: NDArray[np.float64], taper: NDArray[np.float64]) -> NDArray[np.float64]:
        """Overwrites ``rows``."""
        rows -= rows.mean(axis=1, keepdims=True)
        rows *= taper
        lines = np.abs(rfft(rows)[:, 1 : int(TOP * len(taper)) + 1])
        lines += DEPTH * lines.max(axis=1, keepdims=True) + np.finfo(float).tiny
        edges = np.arange(self.bands + 1) * lines.shape[1] // self.bands
        nepers = np.add.reduceat(np.log(lines), edges[:-1], axis=1) / np.diff(edges)
        return 20 / np.log(10) * nepers
