"""A plot of one indicator through a machine's life."""

import polars as pl
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.figure import Figure

from shaftwise.reports.style import FAINT, INK, MUTED, add_legend, new_axes, styled

_MOST_MARKS = 400
_DATES = ["%Y", "%b", "%d %b", "%H:%M", "%H:%M", "%S.%f"]
_ROUND_DATES = ["", "%Y", "%d %b", "%d %b", "%H:%M", "%H:%M"]


@styled
def plot_trend(rows: pl.DataFrame, *, ylabel: str, color: str = INK) -> Figure:
    """One indicator at one measuring point against time, with its baseline, limit and alarm.

    ``rows`` are those of a trend table for that point and indicator, oldest first. ``color``
    marks what lies above the limit.
    """
    figure, axes = new_axes(height=2.8, ylabel=ylabel)
    times = rows["recorded_at"]
    if len(early := rows.filter("in_baseline")["recorded_at"]):
        axes.axvspan(early[0], early[-1], color=FAINT, lw=0, label="baseline", zorder=0)
    axes.plot(times, rows["value"], color=MUTED, lw=0.7)
    axes.plot(times, rows["limit"], color=INK, ls="--", lw=1, label="limit")
    marked = rows.gather_every(-(-len(rows) // _MOST_MARKS))
    for label, own, marker, ink in (
        ("within", marked.filter(~pl.col("above")), "o", MUTED),
        ("above", marked.filter("above"), "^", color),
    ):
        if len(own):
            axes.plot(own["recorded_at"], own["value"], marker, color=ink, ms=4, mew=0, label=label)
    if len(alarms := rows.filter("alarm")):
        axes.axvline(alarms["recorded_at"][0], color=color, lw=1.2, label="alarm")
    dates = AutoDateLocator(minticks=3, maxticks=6)
    axes.xaxis.set(
        major_locator=dates,
        major_formatter=ConciseDateFormatter(dates, formats=_DATES, zero_formats=_ROUND_DATES),
    )
    add_legend(figure)
    return figure
