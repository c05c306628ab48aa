import json
import re
from datetime import datetime

import numpy as np
import pytest
from scipy.io import savemat, wavfile
from typer.testing import CliRunner

from shaftwise.command.app import app
from shaftwise.errors import ShaftwiseError
from shaftwise.recordings.loading import load_recording
from shaftwise.recordings.sheet import read_sheet
from shaftwise.studies.loading import load_study

X, Y = np.random.default_rng(0).normal(size=(2, 4000))


def shaftwise(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def test_inspect_gives_figures_and_problems(tmp_path):
    sine = 3 + 2 * np.sin(2 * np.pi * np.arange(4000) / 40)
    savemat(tmp_path / "a.mat", {"sine": sine, "x": X, "copy": 2 * X, "off": 0 * X, "fs": 8000})
    np.save(tmp_path / "b.npy", X)
    done = shaftwise("inspect", tmp_path, "--json")
    first, second = json.loads(done.stdout)
    assert done.exit_code == 0
    figures = [
        first["channels"][0][key] for key in ["samples", "rate_hz", "seconds", "rms", "peak"]
    ]
    assert figures == pytest.approx([4000, 8000, 0.5, 2**0.5, 2])
    assert [channel["problems"] for channel in first["channels"] + second["channels"]] == [
        [],
        [],
        ['duplicate: the same signal as "x"'],
        ["dead: every sample is 0"],
        [f'duplicate: the same signal as "x" of {tmp_path / "a.mat"}'],
    ]


@pytest.mark.parametrize("bad", ["", "freq,x\n1,0.5\n2,0.7\n"])
def test_inspect_goes_on_past_a_bad_file_and_fails(tmp_path, bad):
    (tmp_path / "a.csv").write_text(bad)
    (tmp_path / "b.csv").write_text("\x1b[2Jmotor\n0.5\n0.7\n")
    (tmp_path / "list.csv").write_text("file\na.csv\nb.csv\n")
    done = shaftwise("inspect", tmp_path / "list.csv")
    assert done.exit_code == 1
    assert ("spectrum" if bad else "empty") in done.output
    assert "\\x1b[2Jmotor" in done.stdout


def test_init_fills_in_what_the_files_tell_and_no_more(tmp_path):
    (tmp_path / "worn").mkdir()
    wavfile.write(tmp_path / "worn/fan_2024-03-05_1430.wav", 8000, np.c_[X, Y])
    savemat(tmp_path / "run 10.mat", {"x": X**3, "Tacho": Y > 0, "unit": "g", "teeth": [22, 65]})
    np.save(tmp_path / "run 2.npy", Y**3)
    (tmp_path / "notes.txt").write_text("Changed on 3 March, 2024\nRan 2 hours at 1480 rpm\n")
    done = json.loads(shaftwise("init", tmp_path, "--json").stdout)
    rows = read_sheet(tmp_path / "recordings.csv")
    when = datetime(2024, 3, 5, 14, 30)
    assert [
        (r.file, r.channel, r.rate_hz, r.unit, r.recorded_at, r.value("folder")) for r in rows
    ] == [
        ("run 2.npy", "1", None, None, None, None),
        ("run 10.mat", "x", None, "g", None, None),
        ("worn/fan_2024-03-05_1430.wav", "1", 8000, None, when, "worn"),
        ("worn/fan_2024-03-05_1430.wav", "2", 8000, None, when, "worn"),
    ]
    assert {(row.label, row.rpm, row.tach) for row in rows} == {(None, None, None)}
    assert "notes.txt" in done["notes"][0]
    assert "rate_hz" in done["to_do"][0]
    assert any("Tacho" in step for step in done["to_do"])


def test_awkward_names_stay_text(tmp_path):
    folder = tmp_path / 'a: "b" #{c} $(d) 泵'
    folder.mkdir()
    names = ["=1+1.npy", 'it\'s "x", y;z.npy', "$(touch hit) <script>.npy", "齿轮.npy", " pad.npy"]
    for power, name in enumerate(names):
        np.save(folder / name, np.roll(X, power))
    assert shaftwise("init", folder, "--rate", 8000).exit_code == 0
    assert load_study(folder / "study.yaml").title == folder.name
    rows = read_sheet(folder / "recordings.csv")
    assert sorted(row.path.name for row in rows) == sorted(names)
    assert all(load_recording(row, row.path).rate == 8000 for row in rows)


def test_every_commented_key_of_the_study_is_valid(tmp_path):
    np.save(tmp_path / "x.npy", X)
    shaftwise("init", tmp_path)
    study = tmp_path / "study.yaml"
    study.write_text(re.sub(r"(?m)^( *)# (?= *[a-z_]+:( |$)| +-)", r"\1", study.read_text()))
    loaded = load_study(study)
    assert loaded.machine.bearing("outboard").type.elements == 8
    assert read_sheet(loaded.recordings.sheet, defaults=loaded.recordings.defaults)[0].rpm == 1480


def test_init_overwrites_nothing_and_needs_recordings(tmp_path):
    with pytest.raises(ShaftwiseError, match="no usable recording"):
        shaftwise("init", tmp_path)
    np.save(tmp_path / "x.npy", X)
    (tmp_path / "recordings.csv").write_text("mine")
    with pytest.raises(ShaftwiseError, match="overwrite"):
        shaftwise("init", tmp_path)
    assert (tmp_path / "recordings.csv").read_text() == "mine"
