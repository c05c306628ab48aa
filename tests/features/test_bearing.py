import runpy
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from sklearn.utils.estimator_checks import check_estimator

import shaftwise as sw
from bearing_signals import faulty
from shaftwise.features.recipe import Recipe
from shaftwise.recordings.sheet import read_sheet
from shaftwise.studies.listed_folds import read_listed_folds
from shaftwise.studies.selection import selects

ROOT = Path(__file__).parents[2]
FAULTS = [None, "inner_race", "outer_race", "rolling_element"]


def record(fault, *, bearing="6205", rpm=1750, rate=12_000, **options):
    x = faulty(fault, bearing=bearing, rpm=rpm, rate=rate, seconds=6000 / rpm, **options)
    return sw.Recording(name="x", samples=x, rate=rate, rpm=rpm * 1.02, bearing=bearing)


def features(recording, name="bearing", window=None):
    recipe = Recipe(features=[name], window=window or {"turns": 32})
    columns = recipe.measure(recipe.cut(recording))
    return {key: values for key, values in columns.items() if key.startswith(name)}


def matrix(recordings):
    return np.vstack([np.column_stack([*features(one).values()]) for one in recordings])


def test_a_model_carries_over_to_another_bearing_speed_and_rate():
    labels = np.repeat([str(fault) for fault in FAULTS], 3)
    model = sw.EvidenceClassifier().fit(matrix(map(record, FAULTS)), labels)
    other = [record(f, bearing="ZA-2115", rpm=1100, rate=20_000, hz=5000, seed=1) for f in FAULTS]
    assert model.predict(matrix(other)).tolist() == labels.tolist()


def test_features_are_free_of_the_gain():
    one = record("inner_race")
    np.testing.assert_allclose(
        matrix([one]), matrix([replace(one, samples=1e-6 * one.samples)]), rtol=1e-3
    )


@pytest.mark.parametrize("name", ["bearing", "envelope_peaks"])
def test_integer_samples_count_as_their_values(name):
    one = record("inner_race")
    counts = (2000 * one.samples).astype(np.int16)
    found, expected = (features(replace(one, samples=x), name) for x in (counts, 1.0 * counts))
    np.testing.assert_array_equal([*found.values()], [*expected.values()])


def test_a_dead_window_is_refused():
    one = record(None)
    one.samples[12_000:24_000] = 0
    with pytest.raises(sw.ShaftwiseError, match="constant in the window from 1 s"):
        features(one, window={"seconds": 1})


def test_an_envelope_peak_is_the_amplitude_of_the_modulation():
    t = np.arange(12_000) / 12_000
    x = 2 * (1 + 0.3 * np.cos(2 * np.pi * 215 * t)) * np.sin(2 * np.pi * 3000 * t)
    recording = sw.Recording(name="x", samples=x, rate=12_000, rpm=1800, bearing="6205")
    found = features(recording, "envelope_peaks", {"seconds": 1})
    assert found["envelope_peaks.outer_race_2"] == pytest.approx(0.6, rel=0.01)
    assert found["envelope_peaks.outer_race_1"] < 0.01


@pytest.mark.parametrize(
    ("changes", "window", "message"),
    [({"bearing": None}, None, "the bearing"), ({}, {"turns": 2}, "too short")],
)
def test_says_what_is_missing(changes, window, message):
    with pytest.raises(sw.ShaftwiseError, match=message):
        features(replace(record(None), **changes), window=window)


def test_the_vote_is_a_scikit_learn_classifier_and_takes_several_labels():
    check_estimator(sw.EvidenceClassifier(), on_skip=None)
    X = np.random.default_rng(0).normal(size=(300, 20))
    Y = np.column_stack([X[:, 3] > 0.5, X[:, 7] < 0]).astype(int)
    assert (sw.EvidenceClassifier().fit(X[:200], Y[:200]).predict(X[200:]) == Y[200:]).mean() > 0.95


def test_the_listed_folds_are_the_protocols():
    path = ROOT / "config/studies/cwru_by_bearing_folds.csv"
    assert path.read_text() == runpy.run_path(ROOT / "benchmarks/cwru_folds.py")["folds_csv"]()
    rows = [
        row
        for row in read_sheet(ROOT / "config/sheets/cwru.csv", defaults={})
        if row.bearing and row.value("mounting") == "main" and "12k" in row.value("group")
    ]
    folds = list(read_listed_folds(path).values())
    assert len(folds) == 100
    for fold in folds[:4]:
        train, test = ([row for row in rows if selects(side, row.value)] for side in fold)
        assert (len(train), len(test)) == (72, 36)
        for column in ("part", "specimen"):
            assert not {row.value(column) for row in train} & {row.value(column) for row in test}
