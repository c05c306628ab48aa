"""Each plot, drawn and saved as SVG. The usual peer is Matplotlib, given every point."""

import io

import numpy as np
import polars as pl
from matplotlib.figure import Figure
from scipy.signal import welch
from sklearn.metrics import ConfusionMatrixDisplay
from timing import Case

import shaftwise as sw

RATE = 51_200
RNG = np.random.default_rng(0)


def _saved(figure):
    figure.savefig(io.StringIO(), format="svg")
    return figure.axes[0]


def _axes():
    axes = Figure(figsize=(4.8, 3), layout="constrained").add_subplot(xlabel="x", ylabel="y")
    axes.grid()
    return axes


def _plain(x, y):
    return _saved(_axes().plot(x, y)[0].figure)


def _same_peak(ours, theirs):
    (x, y), (plain_x, plain_y) = (axes.lines[0].get_data() for axes in (ours, theirs))
    np.testing.assert_allclose(x[y.argmax()], plain_x[plain_y.argmax()])


def _case(plot, size, *given, theirs=None, peer="Matplotlib", agree=_same_peak, **options):
    return Case(
        work=f"{plot.__name__}, {size}",
        ours=lambda: _saved(plot(*given, **options)),
        **({"peer": peer, "theirs": theirs, "agree": agree} if theirs else {}),
    )


def _signals(seconds):
    size, x = f"{seconds} s at 51.2 kHz", RNG.standard_normal(seconds * RATE, dtype=np.float32)
    recording = sw.Recording(name="noise", samples=x, rate=RATE)

    def density():
        hertz, power = welch(x, RATE, nperseg=2048)
        return _plain(hertz[1:], 10 * np.log10(power[1:]))

    yield _case(
        sw.plot_waveform, size, recording, theirs=lambda: _plain(np.arange(len(x)) / RATE, x)
    )
    yield _case(sw.plot_spectrum, size, recording, theirs=density, peer="`welch`, Matplotlib")
    orders = sw.order_spectrum(x, rate=RATE, rpm=1500)
    yield _case(
        sw.plot_order_spectrum,
        size,
        orders,
        theirs=lambda: _plain(orders.orders[1:], 20 * np.log10(orders.amplitudes[1:])),
    )
    envelope = sw.envelope_spectrum(x, rate=RATE)
    yield _case(
        sw.plot_envelope_spectrum,
        size,
        envelope,
        theirs=lambda: _plain(envelope.frequencies[1:], envelope.amplitudes[1:]),
    )
    pulses = np.cumsum(RNG.normal(1, 0.01, seconds * 1500)) / 1500
    angle = sw.ShaftAngle(pulse_times=pulses, pulses_per_rev=60)
    yield _case(sw.plot_speed, size, angle)
    yield _case(sw.plot_speed_in_turn, size, angle)
    found = sw.diagnose(x, rate=RATE, rpm=1500, bearing=sw.Bearing.named("6205"))
    yield _case(sw.plot_fault_scores, size, found)
    yield _case(sw.plot_evidence, size, found.evidence[0])


def _averages(points):
    average = RNG.normal(size=points)
    yield _case(sw.plot_average, f"{points:,} points", average, teeth=24)
    yield _case(sw.plot_polar, f"{points:,} points", average, teeth=24)


def _tables(rows, classes):
    size = f"{rows:,} rows in {classes} classes"
    label, predicted = RNG.integers(classes, size=(2, rows)).astype(str)
    table = pl.DataFrame({"label": label, "predicted": predicted, "rms": RNG.normal(size=rows)})

    def matrix():
        options = {"normalize": "true", "colorbar": False, "values_format": ".0%", "ax": _axes()}
        return _saved(ConfusionMatrixDisplay.from_predictions(label, predicted, **options).figure_)

    def same_shares(ours, theirs):
        shares = ours.collections[0].get_array() / 100
        np.testing.assert_allclose(shares, theirs.images[0].get_array())

    yield _case(
        sw.plot_confusion, size, table, theirs=matrix, peer="scikit-learn", agree=same_shares
    )
    yield _case(sw.plot_indicator, size, table, "rms", against="label")
    scores = {"metric": "accuracy", "split": "speed", "low": 0.7, "value": 0.8, "high": 0.9}
    summary = pl.DataFrame([scores | {"model": f"model {n}"} for n in range(classes)])
    yield _case(sw.plot_scores, f"{classes} models", summary)


def others():
    for seconds, points, rows, classes in [(4, 2048, 200, 3), (60, 100_003, 200_003, 10)]:
        yield from _signals(seconds)
        yield from _averages(points)
        yield from _tables(rows, classes)
