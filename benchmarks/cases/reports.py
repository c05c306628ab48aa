"""Plots of long signals, against Matplotlib given every point."""

import io

import numpy as np
from matplotlib.figure import Figure
from timing import Case

import shaftwise as sw

RATE = 51_200


def _saved(figure):
    drawing = io.StringIO()
    figure.savefig(drawing, format="svg")
    return figure.axes[0].lines[0].get_data()


def _plain(x, y):
    figure = Figure(figsize=(4.8, 3), layout="constrained")
    figure.add_subplot(xlabel="x", ylabel="y").plot(x, y)
    return _saved(figure)


def _same_peak(ours, theirs):
    assert ours[0][ours[1].argmax()] == theirs[0][theirs[1].argmax()]


def others():
    rng = np.random.default_rng(0)
    for seconds in (4, 120):
        x = rng.standard_normal(seconds * RATE, dtype=np.float32)
        recording = sw.Recording(name="noise", samples=x, rate=RATE)
        yield Case(
            work=f"plot_waveform as SVG, {seconds} s at 51.2 kHz",
            peer="Matplotlib",
            ours=lambda recording=recording: _saved(sw.plot_waveform(recording)),
            theirs=lambda x=x: _plain(np.arange(len(x)) / RATE, x),
            agree=_same_peak,
        )
    spectrum = sw.order_spectrum(x, rate=RATE, rpm=1500)
    yield Case(
        work="plot_order_spectrum as SVG, 3 M lines",
        peer="Matplotlib",
        ours=lambda: _saved(sw.plot_order_spectrum(spectrum)),
        theirs=lambda: _plain(spectrum.orders[1:], 20 * np.log10(spectrum.amplitudes[1:])),
        agree=_same_peak,
    )
