"""Plots of how well models did."""

from collections.abc import Mapping, Sequence

import numpy as np
import polars as pl
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from shaftwise.reports.phrases import METRIC_NAMES, capital
from shaftwise.reports.style import INK, MUTED, add_legend, name_places, new_axes, short, styled

_SHARES = LinearSegmentedColormap.from_list("shares", ["#ffffff", "#a9b8cb", "#24344d"])


@styled
def plot_scores(
    summary: pl.DataFrame, *, published: Mapping[tuple[str, str], Sequence[float]] | None = None
) -> Figure:
    """Each model's score and interval, under each split.

    ``summary`` holds the rows of ``StudyResults.summary`` for one condition and one metric.
    ``published`` maps a model and split to the figures that papers give for them.
    """
    metric = summary["metric"][0]
    splits = summary.partition_by("split", as_dict=True)
    figure, axes = new_axes(
        height=1.05 + 0.22 * (len(summary) + len(splits)),
        xlabel=f"{capital(METRIC_NAMES[metric])} on held-out data",
    )
    names: list[str] = []
    headings = []
    for (split,), rows in splits.items():
        headings.append(len(names))
        names.append(f"{short(str(split))} split")
        for row in rows.iter_rows(named=True):
            place = len(names)
            names.append(short(row["model"]))
            if row["low"] is not None:
                span = [row["low"], row["high"]]
                axes.plot(span, [place] * 2, color="#a9b8cb", lw=3.5, label="95% interval")
            axes.plot(row["value"], place, "o", color=INK, label="measured")
            for value in (published or {}).get((row["model"], row["split"]), []):
                axes.plot(value, place, "D", mfc="none", mec=INK, ms=7, label="published")
    axes.set_yticks(range(len(names)), names, color=MUTED)
    for place in headings:
        axes.get_yticklabels()[place].set(fontweight="bold", color=INK)
        axes.get_ygridlines()[place].set_visible(False)
    axes.tick_params(axis="y", length=0)
    lowest = min(axes.dataLim.x0, 0.9)
    margin = 0.04 * (1 - lowest)
    axes.set(xlim=(lowest - margin, 1 + margin), ylim=(len(names) - 0.4, -0.5))
    axes.locator_params(axis="x", nbins=5, steps=[1, 2, 5, 10])
    if metric == "accuracy":
        axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    add_legend(figure)
    return figure


@styled
def plot_confusion(
    predictions: pl.DataFrame, *, classes: Sequence[str] = (), square: bool = True
) -> Figure:
    """For each true ``label``, the percentage given each ``predicted`` class.

    ``classes`` sets the order. Each row sums to 100. Unless ``square``, a class that is never
    predicted gets no column.
    """
    counts = predictions.group_by("label", "predicted").len()
    present = {*counts["label"], *counts["predicted"]}
    names = [name for name in dict.fromkeys([*classes, *sorted(present)]) if name in present]
    truths = [name for name in names if name in counts["label"]]
    if not square:
        names = [name for name in names if name in counts["predicted"]]
    shares = np.zeros((len(truths), len(names)))
    for label, predicted, number in counts.iter_rows():
        shares[truths.index(label), names.index(predicted)] = number
    shares *= 100 / shares.sum(axis=1, keepdims=True)

    labels = [short(name) for name in names]
    slanted = len(names) * max(map(len, labels)) > 36
    figure, axes = new_axes(
        height=min(1.3 + 0.7 * slanted + 0.3 * len(truths), 5.5),
        xlabel="Predicted (% of the row)",
        ylabel="True",
    )
    axes.grid(False)
    axes.spines[:].set_visible(False)
    axes.pcolormesh(shares, cmap=_SHARES, vmin=0, vmax=100, edgecolors="#e3e7ed", linewidth=0.5)
    size = min(9.5, 100 / len(names))
    for row, column in np.argwhere(shares):
        share = shares[row, column]
        text = "<1" if share < 0.5 else ">99" if 99.5 <= share < 100 else f"{share:.0f}"
        ink = "white" if share > 68 else INK
        axes.text(
            column + 0.5, row + 0.5, text, ha="center", va="center", size=size - 1, color=ink
        ).set_in_layout(False)
    name_places(axes, np.arange(len(names)) + 0.5, labels, slanted=slanted)
    axes.set_yticks(np.arange(len(truths)) + 0.5, [short(name) for name in truths])
    axes.tick_params(length=0, labelsize=size)
    axes.invert_yaxis()
    return figure
