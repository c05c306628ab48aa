"""Several traces one above another, each with its own ticks, in one quickly drawn axes."""

from collections.abc import Mapping
from typing import Any, TypeVar

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray

from shaftwise.errors import ShaftwiseError
from shaftwise.reports.style import FAINT, MUTED, looks, new_axes, short

T = TypeVar("T")
Trace = tuple[NDArray[Any], NDArray[Any]]
Colors = Mapping[str, str] | None

MOST_TRACES = 24
_COLUMNS = 500
"""About the pixels across a plot. A longer trace keeps its extremes in each column."""


def named(given: T | Mapping[str, T], kind: type = object) -> dict[str, T]:
    """One thing or several by name, as several by name. Each must be a ``kind``."""
    several = dict(given) if isinstance(given, Mapping) else {"": given}
    if not 0 < len(several) <= MOST_TRACES:
        raise ShaftwiseError(f"A plot holds 1 to {MOST_TRACES} traces, not {len(several)}.")
    for one in several.values():
        if not isinstance(one, kind):
            article = "an" if kind.__name__[0] in "AEIOU" else "a"
            raise ShaftwiseError(
                f"This plot takes {article} {kind.__name__}, or a dict of them by name, "
                f"and was given {type(one).__name__}."
            )
    return {str(name): one for name, one in several.items()}


def colors_of(names: Mapping[str, Any], colors: Colors) -> dict[str, str]:
    return {name: look.color for name, look in looks(names).items()} | dict(colors or {})


def extremes(y: NDArray[Any]) -> NDArray[np.int64]:
    """Where the lowest and highest point in each column of the plot lie, and both ends."""
    if len(y) <= 2 * _COLUMNS + 4:
        return np.arange(len(y))
    size = -(-len(y) // _COLUMNS)
    whole = len(y) // size * size
    columns, starts = y[:whole].reshape(-1, size), np.arange(0, whole, size)
    last = y[whole - 1 :]
    ends = [0, whole - 1 + last.argmin(), whole - 1 + last.argmax(), len(y) - 1]
    return np.unique(np.r_[starts + columns.argmin(axis=1), starts + columns.argmax(axis=1), ends])


def thinned(x: NDArray[Any], y: NDArray[Any]) -> Trace:
    """A trace cut down to its ``extremes``, so that no peak is lost."""
    kept = extremes(y)
    return x[kept], y[kept]


def skyline(x: NDArray[Any], y: NDArray[Any]) -> Trace:
    """The highest point in each column of the plot. A spectrum's lines stand clear in it."""
    size = -(-len(y) // _COLUMNS)
    columns = np.r_[y, np.full(-len(y) % size, -np.inf)].reshape(-1, size)
    kept = np.arange(0, len(y), size) + columns.argmax(axis=1)
    return x[kept], y[kept]


def with_unit(quantity: str, unit: str | None) -> str:
    return f"{quantity} ({short(unit, most=16) if unit else 'as recorded'})"


def plot_lanes(
    traces: Mapping[str, Trace],
    spans: Mapping[str, tuple[float, float]],
    *,
    colors: Colors,
    xlabel: str,
    ylabel: str,
    bands: Mapping[str, NDArray[Any]] | None = None,
    notes: Mapping[str, str] | None = None,
) -> tuple[Figure, Axes]:
    """The first trace on top. ``spans`` gives the values at the bottom and top of each lane.

    Lane k from the bottom fills k to k + 1 on the vertical axis, with its name. ``bands`` gives
    the lower and upper edge of a shade behind each trace, and ``notes`` a few words above it.
    """
    count = len(traces)
    lane_inches = max(0.65, 2.2 / count, min(0.9, 3.4 / count))
    figure, axes = new_axes(height=0.8 + count * lane_inches, xlabel=xlabel, ylabel=ylabel)
    filled = 1 - (0.22 if any(traces) or notes else 0.02) / lane_inches
    colors = colors_of(traces, colors)
    ticks: dict[float, str] = {}
    for floor, (name, trace) in zip(range(count - 1, -1, -1), traces.items(), strict=True):
        x, y = thinned(*trace)
        low, high = spans[name]
        scale = filled / ((high - low) or 1)
        axes.plot(x, floor + (np.clip(y, low, high) - low) * scale, color=colors[name], lw=0.7)
        if bands:
            lower, upper = floor + (bands[name] - low) * scale
            axes.fill_between(trace[0], lower, upper, color=colors[name], alpha=0.25, lw=0)
        above = floor + filled + 0.03 / lane_inches
        _write(axes, 0.01, above, short(name, most=30 if notes else 52), weight="bold")
        if notes:
            _write(axes, 1, above, notes[name], ha="right", color=MUTED)
        for value in _ticks(low, high, most=3 if count > 2 else 5):
            ticks[floor + (value - low) * scale] = _tick_label(value)
    axes.set_yticks(list(ticks), list(ticks.values()), size=8)
    axes.hlines(
        list(ticks), 0, 1, transform=axes.get_yaxis_transform(), color=FAINT, lw=0.6, zorder=0
    )
    axes.tick_params(axis="y", length=0)
    axes.spines["left"].set_visible(False)
    axes.grid(False)
    axes.margins(x=0)
    axes.set_ylim(-0.03, count + 0.07 / lane_inches)
    return figure, axes


def _write(axes: Axes, across: float, up: float, text: str, **style: Any) -> None:
    paper = {"facecolor": "white", "edgecolor": "none", "pad": 0.3}
    place = axes.get_yaxis_transform()
    axes.text(
        across, up, text, transform=place, size=8.5, va="bottom", bbox=paper, **style
    ).set_in_layout(False)


def _ticks(low: float, high: float, *, most: int) -> list[float]:
    """Round values between two limits: at least two, and no more than ``most`` if possible."""
    found: list[float] = []
    for bins in range(1, 12):
        values = MaxNLocator(bins, steps=[1, 2, 4, 5, 10], min_n_ticks=1).tick_values(low, high)
        inside = [float(v) + 0 for v in values if low <= v <= high]
        if len(inside) > most and len(found) > 1:
            break
        found = inside
    return found


def _tick_label(value: float) -> str:
    text = f"{value:.9f}".rstrip("0").rstrip(".") if 9e-7 < abs(value) < 1e6 else f"{value:.4g}"
    return text.replace("-", "−")


def about_zero(traces: Mapping[str, Trace]) -> dict[str, tuple[float, float]]:
    """One span for all traces, symmetric about zero."""
    peak = max(float(np.abs(y).max()) for _, y in traces.values())
    return dict.fromkeys(traces, (-peak, peak))
