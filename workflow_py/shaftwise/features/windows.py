"""Cutting a recording into windows."""

from typing import Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, PositiveFloat, PositiveInt, model_validator

from shaftwise.errors import ShaftwiseError
from shaftwise.recordings.recording import Recording
from shaftwise.settings import Settings
from shaftwise.signal.angle import ShaftAngle

SHORTEST_WINDOW = 16


class Window(Settings):
    """A window's length in samples, seconds or turns of the reference shaft; else all there is."""

    samples: PositiveInt | None = None
    seconds: PositiveFloat | None = None
    turns: PositiveFloat | None = None
    overlap: float = Field(default=0, ge=0, le=0.95)
    limit: PositiveInt | None = None

    @model_validator(mode="after")
    def _one_length(self) -> Self:
        if sum(length is not None for length in (self.samples, self.seconds, self.turns)) > 1:
            raise ValueError('give only one of "samples", "seconds" and "turns".')
        return self

    def bounds(self, recording: Recording, angle: ShaftAngle | None) -> NDArray[np.int64]:
        """A row for each whole window: its first sample, and the one after its last."""
        length = self._length(recording, angle)
        if length < SHORTEST_WINDOW:
            raise ShaftwiseError(
                f"a window of {length} samples is too short. Give it {SHORTEST_WINDOW} or more."
            )
        if self.turns and angle:
            duration = (len(recording.samples) - 1) / recording.rate
            first, last = np.clip(angle.turns_at([0, duration]), 0, angle.turns)
            starts = np.arange(first, last - self.turns + 1e-9, self.turns * (1 - self.overlap))
            starts = angle.usable_turns(starts, self.turns)
            times = np.column_stack([angle.times_at(starts), angle.times_at(starts + self.turns)])
            bounds = np.round(times * recording.rate).astype(np.int64)
        else:
            hop = max(1, round(length * (1 - self.overlap)))
            starts = np.arange(0, len(recording.samples) - length + 1, hop)
            bounds = np.column_stack([starts, starts + length])
        if not len(bounds):
            raise ShaftwiseError(
                f"it lasts {len(recording.samples) / recording.rate:.3g} s, too short for one "
                f"window of {length / recording.rate:.3g} s. Record longer, or shorten the window."
            )
        return bounds[: self.limit]

    def _length(self, recording: Recording, angle: ShaftAngle | None) -> int:
        if self.turns:
            if not (rpm := angle.rpm if angle else recording.rpm):
                raise ShaftwiseError("a window in turns needs the speed. Give rpm or tach.")
            return round(self.turns * 60 / rpm * recording.rate)
        if self.seconds:
            return round(self.seconds * recording.rate)
        return self.samples or len(recording.samples)
