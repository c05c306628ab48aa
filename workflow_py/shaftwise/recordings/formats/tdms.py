"""National Instruments' TDMS files, through npTDMS."""

import weakref
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from nptdms import TdmsChannel, TdmsFile
from numpy.typing import NDArray

from shaftwise.recordings.axes import with_axes
from shaftwise.recordings.channel import SPECTRUM, Channel, Deferred, Rate
from shaftwise.recordings.units import SECONDS, usual_unit

_MOST_READ_SINGLY = 2  # A channel and its tach.


class _Opened:
    """A file that stays open until the last channel that could read from it is gone."""

    def __init__(self, path: Path) -> None:
        self.path, self.file, self.wanted = path, TdmsFile.open(path), set[str]()
        weakref.finalize(self, self.file.close)

    def read(self, channel: TdmsChannel, part: slice) -> NDArray[Any]:
        # Each channel read singly is a walk through every segment, so many are read in one.
        if part.stop is None and channel.path not in self.wanted:
            if len(self.wanted) == _MOST_READ_SINGLY:
                self.file = TdmsFile.read(self.path)
            self.wanted.add(channel.path)
        return self.file[channel.group_name][channel.name][part]


def read(path: Path) -> list[Channel]:
    """The scaled channels, named ``group/channel``."""
    opened = _Opened(path)
    channels = []
    for group in opened.file.groups():
        filled = [one for one in group.channels() if len(one) and one.dtype.kind in "biufcM"]
        channels += with_axes([_channel(one, opened) for one in filled])
    return channels


def _channel(stored: TdmsChannel, opened: _Opened) -> Channel:
    properties = stored.properties
    if stored.dtype.kind == "M":
        moments = stored[:]
        seconds = (moments - moments[0]) / np.timedelta64(1, "s")
        return Channel(name=f"{stored.group_name}/time", stored=seconds, unit="s")
    axis_unit = usual_unit(str(properties.get("wf_xunit_string") or "s"))
    spectrum = axis_unit in {"hz", "khz"} or "freq" in str(properties.get("wf_xname")).lower()
    step = float(properties.get("wf_increment", 0)) * SECONDS.get(axis_unit, 0)
    start = properties.get("wf_start_time")
    started = start.item() if isinstance(start, np.datetime64) else None
    # LabVIEW writes a step of 1 s and a start in 1904 where it has none.
    dated = isinstance(started, datetime) and started.year > 1904
    return Channel(
        name=f"{stored.group_name}/{stored.name}",
        stored=Deferred(len(stored), partial(opened.read, stored)),
        rate=Rate.roundest(1 / step, 1e-9) if 0 < step != 1 else None,
        unit=str(properties.get("unit_string", "")).strip() or None,
        started=started.replace(tzinfo=UTC) if started and dated else None,
        refusal=SPECTRUM if spectrum or stored.dtype.kind == "c" else None,
    )
