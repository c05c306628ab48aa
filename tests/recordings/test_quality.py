import numpy as np
import pytest

from shaftwise.recordings.loading import read
from shaftwise.recordings.quality import fingerprint, quality_problems
from shaftwise.recordings.recording import Recording

NOISE = np.random.default_rng(1).normal(size=50_000)
SINE = np.sin(2 * np.pi * np.arange(50_000) / 200)


def of(x):
    return Recording(name="x", samples=x, rate=1000)


def kinds(recording):
    return [problem.split(":")[0] for problem in quality_problems(recording)]


@pytest.mark.parametrize("x", [NOISE, NOISE.astype("f4"), (3 * NOISE).round(), SINE, SINE.round(2)])
def test_sound_signals_have_no_problem(x):
    assert kinds(of(x)) == []


def test_clipping_is_counted():
    [problem] = quality_problems(of(NOISE.clip(-3, 3)))
    assert problem.startswith(f"clipped: {np.sum(np.abs(NOISE) >= 3)} samples")
    assert kinds(of(SINE.clip(-0.5, 0.5))) == ["clipped"]


def test_a_dropout_is_placed():
    x = NOISE.copy()
    x[700:750] = 0
    assert quality_problems(of(x)) == ["dropout: 50 samples don't change, first from sample 701"]


def test_dead_and_idle_inputs():
    assert kinds(of(np.zeros(1000))) == ["dead"]
    assert kinds(of(NOISE.round())) == ["coarse"]


def test_only_copies_share_a_fingerprint():
    assert len({fingerprint(of(x)) for x in [NOISE, 9.81 * NOISE + 1, -NOISE]}) == 1
    different = [NOISE, NOISE[::-1], NOISE[:-1], NOISE + 0.01 * SINE, np.ones(9), np.zeros(9)]
    assert len({fingerprint(of(x)) for x in different}) == len(different)


def test_the_known_faults_of_cwru_are_found(mirror):
    def channel(record, end):
        return read(mirror / f"cwru/{record}.mat", channel=f"X{record}_{end}_time", rate=12_000)

    assert kinds(channel(236, "DE")) == kinds(channel(302, "FE")) == ["clipped"]
    assert kinds(channel(105, "DE")) == []
    assert fingerprint(channel(189, "DE")) == fingerprint(channel(189, "FE"))
