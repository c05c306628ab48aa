"""The built-in sheets against their protocols and the real files."""

from pathlib import Path

import numpy as np
import pytest

from shaftwise.recordings.loading import load_recording, mat_array
from shaftwise.recordings.sheet import SheetRow, read_sheet

SHEETS = Path(__file__).parents[2] / "config/sheets"


@pytest.fixture(scope="module")
def cwru():
    return read_sheet(SHEETS / "cwru.csv")


def test_cwru_lists_every_record_at_its_true_rate(cwru):
    assert len({row.sha256 for row in cwru}) == len({row.file for row in cwru}) == 161
    assert {row.rate_hz for row in cwru if row.value("group") == "normal"} == {48_000}
    assert SheetRow.model_validate_json(cwru[0].model_dump_json()) == cwru[0]


def test_cwru_holds_the_144_signals_of_the_split_by_bearing(cwru):
    rows = [
        row
        for row in cwru
        if row.rate_hz == 12_000 and row.bearing and row.level != "28"
        if row.value("mounting") == "main"
    ]
    assert len(rows) == 144
    assert len({row.value("specimen") for row in rows}) == 18
    for row in rows:
        assert (row.label == "healthy") == (row.value("sensor") != row.value("fault_end"))


def test_cwru_channels_exist_in_their_files(cwru, mirror):
    at_hand = [row for row in cwru if (mirror / row.file).exists()]
    assert at_hand
    for row in at_hand:
        assert len(load_recording(row, mirror / row.file).samples) > 60_000


def test_phm2009_has_ten_tach_pulses_a_turn(mirror):
    rows = read_sheet(SHEETS / "phm2009.csv")
    assert len(rows) == 2 * 280
    recording = load_recording(rows[0], mirror / rows[0].file)
    pulses = np.count_nonzero(np.diff((recording.tach > 2.5).astype(int)) == 1)
    seconds = len(recording.samples) / recording.rate
    assert 60 * pulses / recording.pulses_per_rev / seconds == pytest.approx(1800, rel=0.03)


def test_the_planetary_features_are_found_by_dotted_name(mirror):
    path = mirror / "planetary/gear_fault_featuredata_5120.mat"
    assert mat_array(path, "featuredata.feature").shape == (4000, 50)
    assert set(mat_array(path, "featuredata.label")) == {1, 2, 3, 4, 5}
