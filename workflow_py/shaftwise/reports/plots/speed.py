"""Plots of a shaft's speed."""

from collections.abc import Mapping

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray

from shaftwise.errors import ShaftwiseError
from shaftwise.reports.plots.lanes import Colors, colors_of, named, plot_lanes, thinned
from shaftwise.reports.style import add_legend, new_axes, short, styled
from shaftwise.signal.angle import ShaftAngle

FEWEST_PULSES = 4
"""With fewer pulses a turn, the tach says next to nothing of the speed within one."""
_MOST_TURNS = 200
_MOST_STEPS = 360


def speed_in_turns(angle: ShaftAngle) -> NDArray[np.float64]:
    """The speed from pulse to pulse, in percent above its turn's mean: a row for each turn.

    Of a long recording, 200 turns spread evenly through it are taken.

    >>> angle = ShaftAngle(pulse_times=np.cumsum([0, 1, 1, 1, 2.0]), pulses_per_rev=4)
    >>> speed_in_turns(angle).round(1)
    array([[ 25. ,  25. ,  25. , -37.5]])
    """
    starts = angle.usable_turns(np.arange(int(angle.turns + 1e-9), dtype=float), 1)
    if angle.pulses_per_rev < FEWEST_PULSES or not len(starts):
        raise ShaftwiseError(
            f"The speed within a turn needs a whole turn with {FEWEST_PULSES} or more pulses. "
            "Use plot_speed for the speed against time."
        )
    starts = starts[:: -(-len(starts) // _MOST_TURNS)]
    edges = np.linspace(0, 1, min(round(angle.pulses_per_rev), _MOST_STEPS) + 1)
    seconds = np.diff(angle.times_at(starts[:, None] + edges))
    return 100 * (seconds.mean(axis=1, keepdims=True) / seconds - 1)


@styled
def plot_speed_in_turn(
    angles: ShaftAngle | Mapping[str, ShaftAngle], *, colors: Colors = None
) -> Figure:
    """How the speed varies within a turn of the tach's shaft, in percent of the turn's mean.

    The line is the mean over turns, and the band holds 80% of them. A tach's uneven marks show in
    the line; ripple that isn't locked to this shaft shows in the band. Give one ``ShaftAngle``, or
    several by name.

    >>> angle = ShaftAngle(pulse_times=np.arange(81) / 100, pulses_per_rev=8)
    >>> plot_speed_in_turn(angle).axes[0].get_xlim()[1].item()
    360.0
    """
    turns = {name: speed_in_turns(angle) for name, angle in named(angles, ShaftAngle).items()}
    bands = {name: np.quantile(speeds, [0.1, 0.9], axis=0) for name, speeds in turns.items()}
    traces = {
        name: ((np.arange(speeds.shape[1]) + 0.5) * 360 / speeds.shape[1], speeds.mean(axis=0))
        for name, speeds in turns.items()
    }
    reach = max(1e-3, *(float(np.abs(band).max()) for band in bands.values()))
    figure, axes = plot_lanes(
        traces,
        dict.fromkeys(traces, (-reach, reach)),
        bands=bands,
        colors=colors,
        xlabel="Angle of the tach's shaft (°)",
        ylabel="Speed above the mean (%)",
    )
    axes.set(xlim=(0, 360), xticks=range(0, 361, 90))
    return figure


@styled
def plot_speed(angles: ShaftAngle | Mapping[str, ShaftAngle], *, colors: Colors = None) -> Figure:
    """The mean speed of each turn, in rpm, against time. Give one angle, or several by name.

    >>> angle = ShaftAngle(pulse_times=np.arange(11) / 10, pulses_per_rev=1)
    >>> plot_speed(angle).axes[0].lines[0].get_ydata()[:2].round()
    array([600., 600.])
    """
    figure, axes = new_axes(xlabel="Time (s)", ylabel="Speed (rpm)")
    given = named(angles, ShaftAngle)
    colors = colors_of(given, colors)
    for name, angle in given.items():
        starts = angle.usable_turns(np.arange(int(angle.turns + 1e-9), dtype=float), 1)
        begun, ended = angle.times_at(starts), angle.times_at(starts + 1)
        trace = thinned((begun + ended) / 2, 60 / (ended - begun))
        axes.plot(*trace, color=colors[name], label=short(name, most=40))
    add_legend(figure)
    return figure
