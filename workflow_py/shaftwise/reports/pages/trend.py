"""Indicators over time at each measuring point, and the first sustained alarm."""

from typing import Any

import polars as pl

from shaftwise.diagnosis.trend import first_alarms
from shaftwise.evaluation.results import StudyResults
from shaftwise.reports.blocks import Block, Columns, Heading, Paragraph, Plot, Strong, Table, Text
from shaftwise.reports.pages.data import signal_unit
from shaftwise.reports.pages.examples import compared
from shaftwise.reports.pages.verdicts import diagnosed, evidence_of, recording_row
from shaftwise.reports.phrases import capital, count, fault_name
from shaftwise.reports.plots.lanes import with_unit
from shaftwise.reports.plots.trend import plot_trend
from shaftwise.reports.style import INK, VERDICT_LOOKS

_MOST_POINTS_PLOTTED = 4
_MOST_INDICATORS = 4
_MOMENT = "%Y-%m-%d %H:%M"
_NAMES = {"rms": "RMS", "velocity_rms_mm_s": "velocity RMS"}


def _watched(results: StudyResults) -> pl.DataFrame:
    """The trend at those points that have records enough for a limit."""
    table = results.table("trend")
    return table.filter(pl.col("limit").count().over("point") > 0) if len(table) else table


def _alarms(table: pl.DataFrame) -> list[dict[str, Any]]:
    """Each point's first alarm, the earliest first, then the points that have none."""
    return first_alarms(table).sort("recorded_at", nulls_last=True, maintain_order=True).to_dicts()


def _indicator_name(indicator: str) -> str:
    if indicator.startswith("score."):
        return f"{fault_name(indicator.removeprefix('score.'))} score"
    return _NAMES.get(indicator, " ".join(indicator.rsplit(".", 1)))


def trend_headline(results: StudyResults) -> str:
    """The first alarm in a few words, to follow the verdicts on the index."""
    if not len(table := _watched(results)):
        return ""
    when = _alarms(table)[0]["recorded_at"]
    return f"; alarm from {when:%Y-%m-%d}" if when else "; no alarm"


def trend_findings(results: StudyResults) -> list[Text]:
    """Sentences that date the first sustained alarm, or say that there is none."""
    if not len(table := _watched(results)):
        dated = len(results.table("trend"))
        return ["No measuring point has records enough for a trend yet."] if dated else []
    alarms = _alarms(table)
    if not (first := alarms[0])["recorded_at"]:
        last = table["recorded_at"].sort()[-1].strftime(_MOMENT)
        return [[Strong("No sustained alarm"), f" is raised up to the last record, on {last}."]]
    place = f" at the point “{first['point']}”" if len(alarms) > 1 else ""
    cause: list[str | Block] = (
        [". It points to the ", Strong(fault_name(first["fault"]))] if first["fault"] else []
    )
    sentences: list[Text] = [
        [
            f"The first sustained alarm{place} begins on ",
            Strong(f"{first['recorded_at']:{_MOMENT}}"),
            f", in the {_indicator_name(first['indicator'])}",
            *cause,
            ".",
        ]
    ]
    if len(alarms) > 1:
        raised = sum(alarm["recorded_at"] is not None for alarm in alarms)
        sentences.append(f"An alarm is raised at {raised} of {len(alarms)} measuring points.")
    return sentences


def trend(results: StudyResults, *, shaft: str | None = None) -> list[Block]:
    """The indicators that rose most at each point, and the signal before and after the alarm."""
    if not len(table := _watched(results)) or not results.study.diagnosis:
        return []
    alarms = _alarms(table)
    sustained = count(results.study.diagnosis.sustained_records, "record")
    blocks: list[Block] = [
        Heading("Trend"),
        Paragraph(
            "The first records at a measuring point are taken as healthy, and set each indicator's "
            f"limit. An alarm takes {sustained} in a row above it, and is dated by the first."
        ),
    ]
    if len(alarms) > 1:
        blocks.append(Table([_alarm_row(alarm) for alarm in alarms]))
    for alarm in alarms[:_MOST_POINTS_PLOTTED]:
        heading = [Heading(f"The point “{alarm['point']}”", level=3)] if len(alarms) > 1 else []
        blocks += [*heading, _plots(results, table.filter(point=alarm["point"]), alarm)]
    return blocks + _milestones(results, table.filter(point=alarms[0]["point"]), alarms[0], shaft)


def _alarm_row(alarm: dict[str, Any]) -> dict[str, Any]:
    return {
        "Measuring point": alarm["point"],
        "First alarm": f"{alarm['recorded_at']:{_MOMENT}}" if alarm["recorded_at"] else "none",
        "Indicator": alarm["indicator"] and _indicator_name(alarm["indicator"]),
        "Fault": alarm["fault"] and fault_name(alarm["fault"]),
    }


def _plots(results: StudyResults, rows: pl.DataFrame, alarm: dict[str, Any]) -> Block:
    """The alarm's own indicator and the RMS, then those longest in alarm or nearest their limit."""
    ranked = (
        rows.group_by("indicator", maintain_order=True)
        .agg(pl.sum("alarm"), nearness=(pl.col("value") / pl.col("limit")).max())
        .sort("alarm", "nearness", descending=True, nulls_last=True, maintain_order=True)
    )
    names = dict.fromkeys(filter(None, [alarm["indicator"], "rms", *ranked["indicator"]]))
    labels = {
        "rms": with_unit("RMS", signal_unit(results)),
        "velocity_rms_mm_s": "Velocity RMS (mm/s)",
    }
    plots = []
    for name in list(names)[:_MOST_INDICATORS]:
        own = rows.filter(indicator=name)
        raised = own.filter("alarm")["recorded_at"]
        fault = own["fault"].drop_nulls().first()
        ylabel = labels.get(name, "Score" if name.startswith("score.") else "Ratio")
        plots.append(
            Plot(
                plot_trend(
                    own, ylabel=ylabel, color=VERDICT_LOOKS[str(fault)].color if fault else INK
                ),
                f"In alarm from {raised[0]:{_MOMENT}}." if len(raised) else "No sustained alarm.",
                title=capital(_indicator_name(name)),
            )
        )
    return Columns(plots)


def _milestones(
    results: StudyResults, rows: pl.DataFrame, alarm: dict[str, Any], shaft: str | None
) -> list[Block]:
    """One point's first record, the one that began its alarm, and its latest."""
    own = rows.filter(indicator="rms")
    moments = {"first": own.row(0, named=True), "alarm": alarm, "latest": own.row(-1, named=True)}
    table = diagnosed(results)
    found, colors, evidence = {}, {}, []
    for name, moment in moments.items():
        if not moment["recorded_at"]:
            continue
        # A file's channels share its name and time, so the RMS tells which is at this point.
        rms = own.filter(recording=moment["recording"], recorded_at=moment["recorded_at"])["value"]
        row = table.filter(recording=moment["recording"], rms=rms[0]).row(0, named=True)
        title = f"{name}, {moment['recorded_at']:{_MOMENT}}"
        found[title] = recording_row(results, row)
        colors[title] = VERDICT_LOOKS[row["verdict"]].color
        if name == "alarm":
            evidence = [
                Heading("The record that began the alarm", level=3),
                *evidence_of(results, row),
            ]
    heading = Heading("The signal, then and now", level=3)
    key = Paragraph("Each record has the colour of its own verdict.")
    return [*evidence, heading, key, *compared(results, found, colors, shaft=shaft)]
