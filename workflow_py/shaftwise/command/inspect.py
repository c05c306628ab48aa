"""``shaftwise inspect``: what recordings hold, and what is wrong with them as measurements."""

import sys
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from shaftwise.command import inputs
from shaftwise.errors import ShaftwiseError

if TYPE_CHECKING:
    from shaftwise.recordings.survey import FileFacts


def inspect(
    files: Annotated[
        list[Path], typer.Argument(metavar="FILE...", help="Recordings, folders or sheets.")
    ],
    as_json: inputs.AsJson = False,
) -> None:
    """List each file's channels, lengths, rates, units and quality problems.

    It finds clipping, dropouts, dead channels and copies of a signal. The exit code is 1 if a
    file can't be read or holds no usable time record.
    """
    from shaftwise.recordings.survey import survey

    paths = list(dict.fromkeys(path for given in files for path in _recordings(given)))
    found = list(survey(with_progress(paths)))
    if as_json:
        inputs.print_json([_document(facts) for facts in found])
    else:
        for facts in found:
            if facts.error:
                print(f"Error: {printable(facts.error)}", file=sys.stderr)
            else:
                print(_described(facts))
    raise typer.Exit(int(not all(any(c.usable for c in facts.channels) for facts in found)))


def with_progress(paths: list[Path]) -> Iterable[Path]:
    """The paths, with a bar on a terminal once they take long."""
    if len(paths) < 2 or not sys.stderr.isatty():
        return paths
    from tqdm import tqdm

    return tqdm(paths, unit=" files", delay=1, leave=False)


def printable(text: str) -> str:
    """Text from a file, without the codes that a terminal would obey."""
    return "".join(sign if sign.isprintable() else ascii(sign)[1:-1] for sign in text)


def _recordings(given: Path) -> list[Path]:
    from shaftwise.recordings.sheet_marks import is_sheet

    if given.is_dir():
        from shaftwise.recordings.folder import recordings_in

        if not (paths := recordings_in(given)):
            raise ShaftwiseError(f"{given} holds no recordings in a format that can be read.")
        return paths
    if not is_sheet(given):
        return [given]
    from shaftwise.recordings.download import locate
    from shaftwise.recordings.sheet import read_sheet

    return [locate(row, offline=True) for row in read_sheet(given)]


def _document(facts: "FileFacts") -> dict[str, Any]:
    if facts.error:
        return {"file": str(facts.path), "error": facts.error}
    channels = [
        asdict(channel) | {"started": channel.started and channel.started.isoformat()}
        for channel in facts.channels
    ]
    return {"file": str(facts.path), "channels": channels}


def _described(facts: "FileFacts") -> str:
    from rich.cells import cell_len

    def shown(value: float | None, digits: int) -> str:
        return "-" if value is None else f"{value:.{digits}g}"

    rows = [["channel", "samples", "rate (Hz)", "seconds", "unit", "RMS", "peak"]]
    rows += [
        [
            printable(channel.name),
            f"{channel.samples:,}",
            shown(channel.rate_hz, 8),
            shown(channel.seconds, 4),
            printable(channel.unit or "-"),
            shown(channel.rms, 4),
            shown(channel.peak, 4),
        ]
        for channel in facts.channels
    ]
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    lines = [printable(str(facts.path))]
    for row in rows:
        cells = (
            cell + " " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True)
        )
        lines.append("  " + "  ".join(cells).rstrip())
    for channel in facts.channels:
        lines += [printable(f"  ! {channel.name}: {problem}") for problem in channel.problems]
    if any(channel.usable and not channel.rate_hz for channel in facts.channels):
        lines.append(
            "  The file gives no sample rate: state it in the sheet, or with --rate later."
        )
    return "\n".join(lines)
