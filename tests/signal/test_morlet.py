import numpy as np
import pytest
import scipy.signal
import scipy.stats
from hypothesis import given
from hypothesis import strategies as st

from shaftwise import ShaftwiseError
from shaftwise._core import features as core
from shaftwise.signal.morlet import morlet_transform, morlet_transient, optimise_morlet

AUTHORS_SCALES = np.linspace(1, 40, 1000)


def naive_transform(x, centre, bandwidth, scales):
    rows = []
    for a in scales:
        t = np.arange(-int(5 * a), int(5 * a) + 1) / a
        wavelet = np.exp(-(t**2) / bandwidth) * np.cos(2 * np.pi * centre * t)
        rows.append(scipy.signal.convolve(x - x.mean(), wavelet, "same") / np.sqrt(a))
    return np.array(rows) / np.sqrt(np.pi * bandwidth)


def naive_transient(x, centre, bandwidth):
    W = naive_transform(x, centre, bandwidth, AUTHORS_SCALES)
    kurtosis = scipy.stats.kurtosis(W, axis=1, fisher=False)
    shrunk = np.sign(W) * np.maximum(abs(W) - 2 * W.std(axis=1, keepdims=True), 0)
    return ((kurtosis > 0.75 * kurtosis.max()) / AUTHORS_SCALES**1.5) @ shrunk


def authors_test_signal(seed):
    """Simulated: impacts, and the same among two tones and white noise."""
    t, omega = np.arange(6000) / 1500, 4529.65
    since = (t - np.arange(0, 4, 0.47)[:, None]).clip(0)
    rings = 8.36 * np.exp(-0.05 * omega * since) * np.sin(omega * since * np.sqrt(1 - 0.05**2))
    tones = np.cos(2 * np.pi * 175 * t) + 0.5 * np.cos(2 * np.pi * 350 * t)
    noise = 1.5 * np.random.default_rng(seed).standard_normal(6000)
    return rings.sum(axis=0), rings.sum(axis=0) + tones + noise


@given(
    st.one_of(st.integers(16, 400), st.integers(5500, 9000)),
    st.lists(st.floats(0.5, 400), min_size=1, max_size=5),
    st.floats(0.2, 8),
    st.floats(1, 40),
    st.integers(1, 3),
)
def test_the_transform_is_a_convolution(length, scales, centre, bandwidth, threads):
    x = 3 + np.random.default_rng(length).standard_normal(2 * length)[::2]
    found = morlet_transform(x, wavelet=(centre, bandwidth), scales=scales, n_jobs=threads)
    np.testing.assert_allclose(found, naive_transform(x, centre, bandwidth, scales), atol=1e-8)


@pytest.mark.parametrize(("length", "threads"), [(301, 1), (7001, 2)])
def test_the_transient_follows_the_paper(length, threads):
    x = np.random.default_rng(0).standard_t(5, length)
    found = morlet_transient(x, wavelet=(2.1, 12), n_jobs=threads)
    np.testing.assert_allclose(found, naive_transient(x, 2.1, 12), atol=1e-8)


def test_the_entropy_is_that_of_the_scales_shares():
    x, scales = np.random.default_rng(0).standard_normal(333), [1.0, 2.5, 7.0]
    expected = scipy.stats.entropy(abs(naive_transform(x, 1, 5, scales)).sum(axis=1))
    assert core.morlet_entropy(x, (1, 5, scales), 1) == pytest.approx(expected)


def test_the_authors_test_signal_is_recovered():
    wavelet = optimise_morlet(authors_test_signal(10)[1][:1500])
    ratios = []
    for seed in range(10):
        impacts, x = authors_test_signal(seed)
        error = morlet_transient(x, wavelet=wavelet) - impacts
        ratios.append(10 * np.log10(impacts @ impacts / (error @ error)))
    assert np.median(ratios) >= 3.5


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"wavelet": (0, 1), "scales": [1]}, "centre must be a positive number"),
        ({"wavelet": "morl", "scales": [1]}, r"Give \(centre, bandwidth\)"),
        ({"wavelet": (1, 1), "scales": [1, np.nan]}, "scales must be"),
        ({"wavelet": (1, 1), "scales": []}, "at least one"),
        ({"wavelet": (1, 1), "scales": np.ones(20_000)}, "over 8 GB"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(ShaftwiseError, match=message):
        morlet_transform(np.arange(100_000), **options)
