"""The commands of docs/own-data.md, on simulated recordings of its pump."""

import csv
import re
import shlex
from datetime import datetime
from pathlib import Path

import numpy as np
from scipy.io import wavfile

from shaftwise.diagnosis.trend import first_alarms
from shaftwise.recordings.sheet import write_sheet
from workspace import Workspace

PAGE = (Path(__file__).parents[2] / "docs/own-data.md").read_text(encoding="utf-8")
RATE = 12_000
OUTER_RACE_HZ = 3.5848 * 1480 / 60


def record(path, *, worn, seed):
    time = np.arange(2 * RATE) / RATE
    since = time % (1 / OUTER_RACE_HZ)
    impacts = 4 * np.exp(-900 * since) * np.sin(2 * np.pi * 3100 * since)
    noise = np.random.default_rng(seed).normal(0, 0.5, len(time))
    path.parent.mkdir(parents=True, exist_ok=True)
    wavfile.write(path, RATE, (3000 * (noise + worn * impacts)).astype(np.int16))


def test_the_tutorial_leads_to_a_model_a_diagnosis_and_an_alarm(tmp_path):
    for day in range(1, 19):
        state = "worn" if day >= 13 else "healthy"
        record(tmp_path / f"pump/{state}/2024-03-{day:02}_0800.wav", worn=day >= 13, seed=day)
    record(tmp_path / "today.wav", worn=True, seed=0)
    printed = {}
    for kind, block in re.findall(r"^```(sh|yaml)\n(.*?)\n```", PAGE, re.DOTALL | re.MULTILINE):
        if kind == "yaml":
            study = tmp_path / "pump/study.yaml"
            study.write_text(study.read_text().replace(f"# {block.strip()}", block.strip()))
            continue
        _, command, *arguments = shlex.split(block)
        offline = ["--config", "offline=true"] if command == "run" else []
        printed[command] = Workspace(tmp_path).shaftwise(command, *arguments, *offline).stdout
    assert "24,000" in printed["inspect"]
    assert ": worn (" in printed["predict"]
    assert re.search("outer.race", printed["diagnose"])
    assert (tmp_path / "today.html").exists()
    assert (tmp_path / "results/pump/reports/index.html").exists()
    [alarm] = first_alarms(Workspace(tmp_path).table("trend")).to_dicts()
    assert (alarm["recorded_at"], alarm["fault"]) == (datetime(2024, 3, 13, 8), "outer_race")


def test_a_folder_of_mfpt_files_gives_a_model(samples, tmp_path):
    folder, workspace = tmp_path / "mfpt", Workspace(tmp_path)
    folder.mkdir()
    for path in (samples / "mfpt").iterdir():
        (folder / path.name).symlink_to(path)
    workspace.shaftwise("init", "mfpt", "--rate", 48_828, "--rpm", 1500)
    with (folder / "recordings.csv").open(encoding="utf-8-sig") as sheet:
        rows = list(csv.DictReader(sheet))
    assert [row["rate_hz"] for row in rows] == ["48828"] * 5 + ["6104"]
    labels = ["inner", "inner", "healthy", "outer", "outer"]
    labelled = [row | {"label": label} for row, label in zip(rows[:5], labels, strict=True)]
    write_sheet(folder / "recordings.csv", labelled)
    model = "results/mfpt/models/default"
    workspace.shaftwise("run", "mfpt", "--until", "train", "--config", "offline=true")
    printed = workspace.shaftwise("predict", model, "mfpt/recordings.csv").stdout
    assert re.findall(r": (\w+) \(", printed) == labels
