"""National Instruments' TDMS files, through npTDMS."""

from datetime import UTC, datetime
from pathlib import Path

import numpy as np
from nptdms import TdmsChannel, TdmsFile

from shaftwise.recordings.axes import with_axes
from shaftwise.recordings.channel import SPECTRUM, Channel, Rate, as_samples
from shaftwise.recordings.units import SECONDS, usual_unit


def read(path: Path) -> list[Channel]:
    """The scaled channels, named ``group/channel``."""
    channels = []
    for group in TdmsFile.read(path).groups():
        filled = [one for one in group.channels() if len(one) and one.dtype.kind in "biufcM"]
        channels += with_axes([_channel(one) for one in filled])
    return channels


def _channel(stored: TdmsChannel) -> Channel:
    values, properties = stored[:], stored.properties
    if values.dtype.kind == "M":
        seconds = (values - values[0]) / np.timedelta64(1, "s")
        return Channel(name=f"{stored.group_name}/time", samples=seconds, unit="s")
    axis_unit = usual_unit(str(properties.get("wf_xunit_string") or "s"))
    spectrum = axis_unit in {"hz", "khz"} or "freq" in str(properties.get("wf_xname")).lower()
    step = float(properties.get("wf_increment", 0)) * SECONDS.get(axis_unit, 0)
    start = properties.get("wf_start_time")
    started = start.item() if isinstance(start, np.datetime64) else None
    # LabVIEW writes a step of 1 s and a start in 1904 where it has none.
    dated = isinstance(started, datetime) and started.year > 1904
    return Channel(
        name=f"{stored.group_name}/{stored.name}",
        samples=as_samples(values),
        rate=Rate.roundest(1 / step, 1e-9) if 0 < step != 1 else None,
        unit=str(properties.get("unit_string", "")).strip() or None,
        started=started.replace(tzinfo=UTC) if started and dated else None,
        refusal=SPECTRUM if spectrum or values.dtype.kind == "c" else None,
    )
