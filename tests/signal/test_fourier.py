import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import fft, signal

from shaftwise._core import spectral as kernels
from shaftwise.signal import fourier


def noise(*shape):
    return np.random.default_rng(shape).normal(size=shape)


def assert_like_numpy(x, length):
    z = x + 1j * x[..., ::-1]
    for name, values in ("rfft", x), ("irfft", z), ("fft", z), ("ifft", z):
        expected = getattr(np.fft, name)(values, length) * (length if name[0] == "i" else 1)
        found = getattr(fourier, name)(values, length)
        assert found.dtype == expected.dtype
        np.testing.assert_allclose(found, expected, atol=1e3 * np.finfo(x.dtype).eps)


@given(st.integers(1, 150), st.integers(2, 150), st.sampled_from([np.float32, np.float64]))
def test_transforms_cut_and_pad_as_numpys_do(width, length, kind):
    assert_like_numpy(noise(2, 3, 2 * width).astype(kind)[..., ::2], length)


def test_a_transform_too_long_to_plan_is_scaled_alike(monkeypatch):
    monkeypatch.setattr(fourier, "_LONGEST_PLAN", 40)
    assert_like_numpy(noise(50), 64)


@given(st.integers(1, 10**9))
def test_quick_lengths_are_scipys(length):
    assert fourier.padded_length(length) == fft.next_fast_len(length, real=True)
    assert fourier.cut_length(length) == fft.prev_fast_len(length, real=True)


@given(st.integers(1, 2000), st.integers(0, 900))
def test_log_envelopes_equal_a_naive_reference(width, padding):
    bins, points = noise(2, 2 * width).astype(np.float32).view(np.complex64), width + padding
    squared = np.abs(np.fft.ifft(bins.astype(complex), points)) ** 2
    sample = np.sort(squared[:, :: 1 + points // 1024])
    typical = sample[:, sample.shape[1] // 2] + 1e-3 * squared.mean(axis=1)
    expected = np.log1p(squared / (2 * typical[:, None]))
    np.testing.assert_allclose(kernels.log_envelopes(bins, points), expected, atol=1e-5)


@pytest.mark.parametrize("width", [1, 40, 41, 9000])
@pytest.mark.parametrize("shape", [(1, 64), (2, 301), (3, 4100)])
def test_padded_powers_equal_a_naive_reference(shape, width):
    rows, window = noise(*shape) + 3, signal.windows.tukey(shape[1])
    centred = rows - np.average(rows, axis=1, weights=window, keepdims=True)
    lines = np.abs(np.fft.rfft(centred * window, 2 * shape[1]) * 2 / window.sum()) ** 2
    found = kernels.padded_powers(rows.astype(np.float32), window.astype(np.float32), width)
    np.testing.assert_allclose(found, np.pad(lines, [(0, 0), (0, width)])[:, :width], atol=1e-6)
