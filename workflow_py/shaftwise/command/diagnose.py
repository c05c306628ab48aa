"""``shaftwise diagnose``: a verdict with evidence, and no training."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from shaftwise.command import inputs
from shaftwise.errors import ShaftwiseError

if TYPE_CHECKING:
    from shaftwise.diagnosis.result import Diagnosis, Evidence
    from shaftwise.machine import Machine
    from shaftwise.recordings.recording import Recording
    from shaftwise.recordings.sheet_row import SheetRow

_BEARING = (
    "A name in the catalogue or the machine, or the geometry as "
    "ELEMENTS,ELEMENT_DIAMETER,PITCH_DIAMETER[,CONTACT_ANGLE]."
)
_BASELINE = "A recording of the same sensor on the healthy machine, read with the same options."


def diagnose(
    files: inputs.Files,
    rate: inputs.Rate = None,
    rpm: inputs.Rpm = None,
    bearing: Annotated[str | None, typer.Option(help=_BEARING)] = None,
    machine: Annotated[Path | None, typer.Option(help="A machine's YAML file.")] = None,
    channel: inputs.Channel = None,
    unit: Annotated[str | None, typer.Option(help="Such as g or m/s2, for the velocity.")] = None,
    tach: inputs.Tach = None,
    pulses_per_rev: Annotated[int | None, typer.Option(help="The tach's pulses a turn.")] = None,
    baseline: Annotated[Path | None, typer.Option(help=_BASELINE)] = None,
    baseline_channel: Annotated[str | None, typer.Option(help="If it has another name.")] = None,
    as_json: inputs.AsJson = False,
    html: Annotated[Path | None, typer.Option(help="Also write a page with the plots.")] = None,
) -> None:
    """Say which bearing or gear fault a recording shows, and on what evidence.

    Give one or more recordings, or a sheet; the options fill what a sheet leaves empty. The speed
    may be up to 3% off. The exit code is 0 whatever the verdict, and 1 if any recording can't be
    used. With --json, one recording gives one object, and several or a sheet give a list.
    """
    from shaftwise.diagnosis.verdict import diagnose_recording

    described, bearing = _machine_and_bearing(machine, bearing)
    options = {"channel": channel, "rate_hz": rate, "rpm": rpm, "bearing": bearing, "unit": unit}
    rows = inputs.rows_of(files, options | {"tach": tach, "pulses_per_rev": pulses_per_rev})
    if html:
        from shaftwise.reports.page import page_path

        page_path(html)  # Refused now, and not after the work.
    baselines = _baselines(baseline, baseline_channel, rows)

    def work(recording: "Recording") -> "tuple[Recording, Diagnosis]":
        # One document is added for each row, so their count is this row's place.
        return recording, diagnose_recording(recording, described, baselines[len(documents)])

    cases = []
    documents: list[dict[str, Any]] = []
    for row, outcome in inputs.each_outcome(rows, work):
        named = {"file": row.file, "channel": row.channel}
        if isinstance(outcome, ShaftwiseError):
            documents.append(named | {"error": str(outcome)})
            continue
        documents.append(named | outcome[1].to_dict())
        if html:
            cases.append(outcome)
        if not as_json:
            print(_report(*outcome) if len(rows) == 1 else _line(*outcome))
    if as_json:
        alone = len(rows) == 1 and rows[0].path == files[0]
        inputs.print_json(documents[0] if alone else documents)
    if html and cases:
        from shaftwise.reports.pages.diagnosis import write_diagnosis_page

        write_diagnosis_page(cases, html, machine=described)
    raise typer.Exit(int(any("error" in document for document in documents)))


def _machine_and_bearing(
    path: Path | None, bearing: str | None
) -> "tuple[Machine | None, str | None]":
    """A bearing given by its geometry joins the machine, on the reference shaft."""
    from shaftwise.machine import Bearing, Machine

    machine = Machine.read(path) if path else None
    if bearing is None or bearing.count(",") not in (2, 3):
        if bearing is not None:
            (machine or Machine(shafts=("shaft",))).bearing(bearing)  # Refused once, not by row.
        return machine, bearing
    numbers = [number.strip() for number in bearing.split(",")]
    geometry = Bearing.parse(
        dict(zip(Bearing.model_fields, numbers, strict=False)), source="--bearing"
    )
    keys: dict[str, Any] = (
        machine.model_dump() if machine else {"shafts": ["shaft"], "bearings": {}}
    )
    keys["bearings"]["the bearing"] = {"shaft": keys["shafts"][0], "type": geometry}
    return Machine(**keys), "the bearing"


def _baselines(
    path: Path | None, channel: str | None, rows: "list[SheetRow]"
) -> "list[Recording | None]":
    """For each row, the same channel of the healthy file. A lone channel serves for any."""
    from shaftwise.recordings.loading import load_recording, read_channels

    if path is None:
        return [None] * len(rows)
    own: dict[str, Any] = {"file": str(path), "path": path}
    if sum(not channel.is_axis for channel in read_channels(path)) == 1:
        own |= {"channel": None, "tach": None}
    if channel is not None:
        own["channel"] = channel
    return [load_recording(row.model_copy(update=own), path) for row in rows]


def _line(recording: "Recording", found: "Diagnosis") -> str:
    passing = ", ".join(f"{one.fault} of {one.part} {one.score:.1f}" for one in found.findings)
    return f"{recording.name}: {found.verdict}" + (f" ({passing})" if passing else "")


def _report(recording: "Recording", found: "Diagnosis") -> str:
    from textwrap import fill

    source = {"tach": "by the tach", "spectrum": "refined from the spectrum", "stated": "as stated"}
    severity, unit = found.severity, f" {found.severity.unit}" if found.severity.unit else ""
    lines = [
        f"{recording.name}: {found.verdict}",
        fill(found.reason, 100),
        "",
        f"Speed: {found.rpm:.5g} rpm, {source[found.speed_source]}",
    ]
    if severity.velocity_rms_mm_s is not None:
        lines.append(f"Velocity: {severity.velocity_rms_mm_s:.3g} mm/s RMS, 10 to 1,000 Hz")
    if severity.shaft_1x is not None:
        lines.append(f"Shaft: 1x {severity.shaft_1x:.3g}{unit}, 2x {severity.shaft_2x:.3g}{unit}")
    head = ("Part", "Fault", "Score", "Expected Hz", "Found Hz", "Lines", "Band Hz", "")
    table = [head, *map(_cells, (*found.evidence, *found.gears))]
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    lines += ["", *("  ".join(map(str.ljust, cells, widths)).rstrip() for cells in table)]
    return "\n".join([*lines, f"A fault passes from a score of {found.threshold:g}."])


def _cells(one: "Evidence") -> tuple[str, ...]:
    start = (one.part, one.fault)
    if one.band_hz is None:
        return (*start, "", f"{one.expected_hz:.4g}", "", "", "", "not tested")
    seen = one.significance >= 3
    return (
        *start,
        f"{one.score:.1f}",
        f"{one.expected_hz:.4g}",
        f"{one.found_hz:.4g}" if seen else "",
        str(len(one.lines)) if seen else "",
        "{:.0f}-{:.0f}".format(*one.band_hz) if seen else "",
        "passes" if one.passes else f"the lines {one.doubt}" if one.doubt else "",
    )
