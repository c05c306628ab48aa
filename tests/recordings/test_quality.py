from itertools import groupby

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from shaftwise._core.quality import BLOCK, sweep
from shaftwise.recordings.loading import read
from shaftwise.recordings.quality import assess

NOISE = np.random.default_rng(1).normal(size=50_000)
SINE = np.sin(2 * np.pi * np.arange(50_000) / 200)


def kinds(x):
    return [problem.split(":")[0] for problem in assess(x).problems]


def fingerprint(x):
    return assess(x).fingerprint


@pytest.mark.parametrize("x", [NOISE, NOISE.astype("f4"), (3 * NOISE).round(), SINE, SINE.round(2)])
def test_sound_signals_have_no_problem(x):
    assert kinds(x) == []


def test_clipping_is_counted():
    [problem] = assess(NOISE.clip(-3, 3)).problems
    assert problem.startswith(f"clipped: {np.sum(np.abs(NOISE) >= 3)} samples")
    assert kinds(SINE.clip(-0.5, 0.5)) == ["clipped"]


def test_a_dropout_is_placed():
    x = NOISE.copy()
    x[700:750] = 0
    assert assess(x).problems == ["dropout: 50 samples don't change, first from sample 701"]


@given(
    start=st.sampled_from([0, 1, 7, 8, 65_500, 65_536, 69_900]),
    shift=st.integers(0, 8),
    length=st.integers(28, 120),
)
def test_dropouts_are_the_long_runs_of_equal_samples(start, shift, length):
    x = np.random.default_rng(2).normal(size=70_001 - shift)
    x[start : start + length + shift] = 0.25
    runs = [len(list(run)) for _, run in groupby(x.tolist())]
    expected = f"dropout: {max(runs)} samples don't change, first from sample {start + 1:,}"
    assert assess(x).problems == [expected] * (max(runs) >= 32 * len(x) / len(runs))


@given(
    length=st.sampled_from([1, 2, 9, 17, 2048, 2049, 2050, BLOCK + 1, BLOCK + 77]),
    kind=st.sampled_from(["f4", "f8"]),
    stride=st.sampled_from([1, 2]),
)
def test_the_sweep_matches_numpy(length, kind, stride):
    x = np.random.default_rng(length).normal(size=length * stride).round(1).astype(kind)[::stride]
    extremes, mean, rms, rises, falls = sweep(x)
    blocks = np.split(x, range(BLOCK, length, BLOCK))
    assert extremes.tolist() == [end for block in blocks for end in (block.min(), block.max())]
    assert (mean, rms) == pytest.approx((x.mean(dtype="f8"), x.std(dtype="f8")))
    np.testing.assert_array_equal(rises, np.packbits(np.diff(x) > 0))
    np.testing.assert_array_equal(falls, np.packbits(np.diff(x) < 0))


def test_rms_and_peak_keep_their_digits_beside_an_offset():
    x = (1000 + np.tile(NOISE, 3) + np.linspace(0, 5, 150_000)).astype("f4")
    quality, exact = assess(x), x.astype("f8")
    assert quality.rms == pytest.approx(exact.std(), rel=1e-12)
    assert quality.peak == pytest.approx(np.abs(exact - exact.mean()).max(), rel=1e-12)


def test_dead_and_idle_inputs():
    assert kinds(np.zeros(1000)) == ["dead"]
    assert kinds(NOISE.round()) == ["coarse"]


def test_only_copies_share_a_fingerprint():
    assert len({fingerprint(x) for x in [NOISE, 9.81 * NOISE + 1, -NOISE]}) == 1
    different = [NOISE, NOISE[::-1], NOISE[:-1], NOISE + 0.01 * SINE, np.ones(9), np.zeros(9)]
    assert len({fingerprint(x) for x in different}) == len(different)


def test_the_known_faults_of_cwru_are_found(mirror):
    def channel(record, end):
        return read(
            mirror / f"cwru/{record}.mat", channel=f"X{record}_{end}_time", rate=12_000
        ).samples

    assert kinds(channel(236, "DE")) == kinds(channel(302, "FE")) == ["clipped"]
    assert kinds(channel(105, "DE")) == []
    assert fingerprint(channel(189, "DE")) == fingerprint(channel(189, "FE"))
