"""Plots of a synchronous average, tooth by tooth."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any, Literal, get_args

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike, NDArray

from shaftwise.reports.plots.lanes import (
    Colors,
    Trace,
    about_zero,
    colors_of,
    named,
    plot_lanes,
    thinned,
    with_unit,
)
from shaftwise.reports.style import MUTED, WIDTH_INCHES, new_figure, short, styled
from shaftwise.signal.averaging import SynchronousAverage
from shaftwise.signal.checks import check_choice
from shaftwise.signal.gear_signals import gear_signals

Average = SynchronousAverage | ArrayLike
Part = Literal["average", "regular", "residual", "difference"]

# Radii in a polar plot: the signal's zero, its largest swing from there, and the teeth's marks.
_ZERO, _SWING, _RIM = 0.6, 0.36, 1.0
_CELL_WIDTH, _CELL_HEIGHT = 2.65, 3.15


def _by_tooth(
    averages: Average | Mapping[str, Average], teeth: int | Sequence[int], part: Part
) -> tuple[dict[str, Trace], tuple[int, ...]]:
    """Each average's part against the teeth of the first gear, and all the tooth counts."""
    check_choice(part, "part", get_args(Part))
    traces = {}
    given: dict[str, Any] = named(averages)
    for name, average in given.items():
        signals = gear_signals(average, teeth=teeth)
        values = getattr(signals, part)
        traces[name] = np.arange(len(values)) * signals.teeth[0] / len(values), values
    return traces, signals.teeth


@styled
def plot_average(
    averages: Average | Mapping[str, Average],
    *,
    teeth: int | Sequence[int],
    part: Part = "average",
    unit: str | None = None,
    colors: Colors = None,
) -> Figure:
    """One turn of a shaft against its gear's teeth, counted from the first tach pulse.

    ``averages`` is what ``tsa`` gives, or several such by name, which then share a scale.
    ``teeth`` lists the gears on the shaft; a second gear's teeth are counted along the top.
    ``part`` picks a signal of ``gear_signals``: one damaged tooth shows best in "difference".

    >>> average = np.sin(24 * np.linspace(0, 2 * np.pi, 512, endpoint=False))
    >>> plot_average(average, teeth=24, unit="g").axes[0].get_ylabel()
    'Average (g)'
    """
    traces, counts = _by_tooth(averages, teeth, part)
    figure, axes = plot_lanes(
        traces,
        about_zero(traces),
        colors=colors,
        xlabel=f"Tooth of the {counts[0]}-tooth gear",
        ylabel=with_unit(part.capitalize(), unit),
    )
    axes.set_xlim(0, counts[0])
    axes.xaxis.set_major_locator(MaxNLocator(8, integer=True))
    if len(counts) > 1:
        share = counts[1] / counts[0]
        top = axes.secondary_xaxis(
            "top", functions=(partial(np.multiply, share), partial(np.multiply, 1 / share))
        )
        top.set_xlabel(f"Tooth of the {counts[1]}-tooth gear")
        top.xaxis.set_major_locator(MaxNLocator(6, integer=True))
        figure.set_figheight(figure.get_figheight() + 0.35)
    return figure


@styled
def plot_polar(
    averages: Average | Mapping[str, Average],
    *,
    teeth: int | Sequence[int],
    part: Part = "difference",
    unit: str | None = None,
    colors: Colors = None,
) -> Figure:
    """``plot_average`` wrapped round the first gear, clockwise from the top, on one scale.

    Each wheel is marked with its largest swing and the tooth at which that lies.

    >>> average = np.zeros(480)
    >>> average[110] = 1
    >>> plot_polar(average, teeth=24, part="average", unit="g").axes[0].texts[-1].get_text()
    'peak 1 g at tooth 5'
    """
    traces, (count, *_) = _by_tooth(averages, teeth, part)
    colors, (_, peak) = colors_of(traces, colors), next(iter(about_zero(traces).values()))
    across = min(len(traces), 2 if len(traces) == 4 else 3)
    down = -(-len(traces) // across)
    span = max(across, 1.5) * _CELL_WIDTH
    figure = new_figure(height=WIDTH_INCHES * down * _CELL_HEIGHT / span)
    figure.set_layout_engine("none")
    axes = figure.add_axes((0, 0, 1, 1), frame_on=False)
    axes.set_axis_off()
    small: dict[str, Any] = {"size": 8.5 if across < 3 else 7.5, "ha": "center", "va": "center"}
    for index, (name, (place, values)) in enumerate(traces.items()):
        x, y = centre = np.array([index % across * _CELL_WIDTH, -(index // across) * _CELL_HEIGHT])
        _draw_rim(axes, centre, count, small)
        turns, swing = thinned(place / count, values / (peak or 1))
        ring = _round(np.r_[turns, 1], _ZERO + _SWING * np.r_[swing, swing[0]])
        axes.plot(*(ring + centre).T, color=colors[name], lw=0.7)
        largest = np.abs(values).argmax()
        size = f"{abs(values[largest]):.2g} {short(unit or '', most=8)}".strip()
        axes.text(x, y + 1.42, short(name, most=60 // across), weight="bold", **small)
        axes.text(x, y - 1.38, f"peak {size} at tooth {int(place[largest])}", **small)
    middle = (across - 1) * _CELL_WIDTH / 2
    axes.set_xlim(middle - span / 2, middle + span / 2)
    axes.set_ylim(1.58 - down * _CELL_HEIGHT, 1.58)
    return figure


def _draw_rim(axes: Axes, centre: NDArray[np.float64], teeth: int, font: dict[str, Any]) -> None:
    """A circle with a mark for each tooth, or each few of very many, and four of their numbers."""
    marks = np.arange(0, teeth, -(-teeth // 120)) / teeth
    strokes = np.stack([_round(marks, _RIM), _round(marks, _RIM + 0.045)], axis=1)
    circle = _round(np.linspace(0, 1, 73), _RIM)
    axes.add_collection(LineCollection([circle + centre, *strokes + centre], colors=MUTED, lw=0.5))
    for tooth in sorted({round(teeth * quarter / 4) % teeth for quarter in range(4)}):
        x, y = _round(tooth / teeth, _RIM + 0.17) + centre
        axes.text(x, y, str(tooth), color=MUTED, **font)


def _round(turns: ArrayLike, radius: ArrayLike) -> NDArray[np.float64]:
    """Points at shares of a clockwise turn from the top."""
    angle = 2 * np.pi * np.asarray(turns)
    return np.stack([radius * np.sin(angle), radius * np.cos(angle)], axis=-1)
