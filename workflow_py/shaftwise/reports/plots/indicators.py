"""Plots of one indicator across classes and conditions."""

from collections.abc import Mapping, Sequence

import numpy as np
import polars as pl
from matplotlib.figure import Figure

from shaftwise.errors import ShaftwiseError, suggestion
from shaftwise.models.labels import natural
from shaftwise.reports.phrases import capital
from shaftwise.reports.style import (
    INK,
    Look,
    add_legend,
    looks,
    name_places,
    new_axes,
    short,
    styled,
)

_MOST_POINTS = 480
_LOG_SPAN = 30


@styled
def plot_indicator(
    features: pl.DataFrame,
    name: str,
    *,
    against: str = "level",
    order: Sequence[str] = (),
    classes: Mapping[str, Look] | None = None,
    unit: str | None = None,
    against_unit: str | None = None,
) -> Figure:
    """The column ``name`` of a feature table against a condition, coloured by ``label``.

    A mark is a window; of a large group, evenly spaced quantiles are drawn, with both extremes. A
    bar is the group's median. ``order`` lists the condition's values from left to right.

    >>> table = pl.DataFrame({"FM4": [3.0, 3.1, 6.0], "level": [0, 0, 5], "label": ["a", "a", "b"]})
    >>> plot_indicator(table, "FM4", against_unit="mm").axes[0].get_xlabel()
    'Level (mm)'
    """
    for column in (name, against, "label"):
        if column not in features.columns:
            raise ShaftwiseError(
                f'the table has no column "{column}". {suggestion(column, features.columns)}'
            )
    rows = features.select(
        place=pl.col(against).cast(pl.String),
        label=pl.col("label").cast(pl.String).fill_null("unlabelled"),
        value=pl.col(name).fill_nan(None),
    ).drop_nulls()
    if not len(rows):
        raise ShaftwiseError(f'no row has both "{name}" and "{against}". Choose other columns.')
    present = sorted(rows["place"].unique(), key=natural)
    places = [place for place in dict.fromkeys([*order, *present]) if place in present]
    groups = rows.partition_by("place", "label", as_dict=True)
    classes = classes or looks(sorted(rows["label"].unique(), key=natural))

    values = rows["value"].to_numpy()
    figure, axes = new_axes(
        height=2.9,
        xlabel=capital("class" if against == "label" else against)
        + (f" ({against_unit})" if against_unit else ""),
        ylabel=short(name.split(".", 1)[-1], most=32) + (f" ({unit})" if unit else ""),
        yscale="log" if 0 < _LOG_SPAN * values.min() < values.max() else "linear",
    )
    jitter = np.random.default_rng(0)
    medians = []
    for label, look in classes.items():
        x, y = [], []
        for index, place in enumerate(places):
            if (place, label) not in groups:
                continue
            beside = [other for other in classes if (place, other) in groups]
            width = 0.8 / len(beside)
            centre = index + width * (beside.index(label) - (len(beside) - 1) / 2)
            group = np.sort(groups[place, label]["value"].to_numpy())
            shown = min(len(group), max(5, _MOST_POINTS // len(groups)))
            y.append(group[np.linspace(0, len(group) - 1, shown).round().astype(int)])
            x.append(centre + jitter.uniform(-0.3, 0.3, shown) * min(width, 0.5))
            medians.append((np.median(group), centre - 0.4 * width, centre + 0.4 * width))
        if x:
            points = np.concatenate(x), np.concatenate(y)
            axes.plot(*points, ls="", ms=4, mew=0, alpha=0.75, label=short(label), **look._asdict())
    axes.hlines(*np.transpose(medians), color=INK, lw=1.2, zorder=3)
    ticks = [short(place) for place in places]
    name_places(axes, range(len(ticks)), ticks, slanted=len(ticks) * max(map(len, ticks)) > 44)
    axes.grid(False, axis="x")
    if against != "label":
        add_legend(figure)
    return figure
