"""What a set of files holds, channel by channel, without keeping their samples."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

import numpy as np

from shaftwise.errors import ShaftwiseError
from shaftwise.recordings.loading import read_channels
from shaftwise.recordings.quality import sample_fingerprint, sample_problems


@dataclass(frozen=True, kw_only=True)
class ChannelFacts:
    """One channel in figures. Its fields are the keys of ``shaftwise inspect --json``."""

    name: str
    samples: int
    rate_hz: float | None
    seconds: float | None
    unit: str | None
    started: datetime | None
    rms: float | None
    """About the mean, as is ``peak``. Both are None for a channel that is not usable."""
    peak: float | None
    usable: bool
    problems: list[str]


@dataclass(frozen=True)
class FileFacts:
    """A file's channels, or why it can't be read."""

    path: Path
    channels: list[ChannelFacts] = field(default_factory=list)
    error: str | None = None


def survey(paths: Iterable[Path]) -> Iterator[FileFacts]:
    """Read each file in turn. A channel that repeats an earlier one has that among its problems."""
    first_seen: dict[str, tuple[Path, str]] = {}
    for path in paths:
        try:
            channels = [channel for channel in read_channels(path) if not channel.is_axis]
        except ShaftwiseError as error:
            yield FileFacts(path, error=str(error))
            continue
        facts = []
        for channel in channels:
            x, rms, peak = np.ascontiguousarray(channel.samples), None, None
            if refusal := channel.problem:
                problems = [f"unusable: it {refusal}"]
            else:
                problems, mean = sample_problems(x), x.mean(dtype=np.float64)
                peak = float(max(x.max() - mean, mean - x.min()))
                rms = float(x.std(dtype=np.float64))
                file, name = first_seen.setdefault(sample_fingerprint(x), (path, channel.name))
                if (file, name) != (path, channel.name) and peak:
                    elsewhere = "" if file == path else f" of {file}"
                    problems.append(f'duplicate: the same signal as "{name}"{elsewhere}')
            rate = channel.rate.hz if channel.rate and not channel.refusal else None
            facts.append(
                ChannelFacts(
                    name=channel.name,
                    samples=len(x),
                    rate_hz=rate,
                    seconds=rate and len(x) / rate,
                    unit=channel.unit,
                    started=channel.started,
                    rms=rms,
                    peak=peak,
                    usable=not refusal,
                    problems=problems,
                )
            )
        yield FileFacts(path, facts)
