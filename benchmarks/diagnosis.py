"""Prints what ``diagnose`` makes of real and simulated recordings, as Markdown tables.

The real ones are read from SHAFTWISE_MIRROR and SHAFTWISE_SAMPLES.
"""

import argparse
import os
import sys
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl

import shaftwise as sw
from shaftwise.diagnosis.agreement import agreement
from shaftwise.diagnosis.table import as_row
from shaftwise.recordings.loading import load_recording
from shaftwise.recordings.sheet import read_sheet

ROOT = Path(__file__).parents[1]
sys.path.append(str(ROOT / "tests"))


def folder(variable):
    return Path(os.environ.get(variable) or sys.exit(f"Set {variable} to the recordings' folder."))


def mirrored(sheet, wanted):
    for row in read_sheet(ROOT / "config/sheets" / sheet, defaults={}):
        if wanted(row) and (path := folder("SHAFTWISE_MIRROR") / row.file).exists():
            yield row, load_recording(row, path)


def sample(pattern, *, rpm, bearing=None, **options):
    for path in sorted(folder("SHAFTWISE_SAMPLES").glob(pattern)):
        yield replace(sw.read(path, **options), name=path.name, rpm=rpm, bearing=bearing)


def counted(names):
    return ", ".join(f"{count} {name}" for name, count in Counter(names).most_common())


def show(title, recordings, machine=None):
    found = [sw.diagnose_recording(recording, machine) for recording in recordings]
    print(f"| {title} | {counted(one.verdict for one in found)} |", flush=True)


def cwru():
    def at_the_fault(row):
        return row.value("group") == f"{row.value('sensor')}_12k"

    rows = [
        as_row(sw.diagnose_recording(recording))
        | {"file": row.file, "label": row.label, "grade": row.value("grade") or ""}
        for row, recording in mirrored("cwru.csv", at_the_fault)
    ]
    table = agreement(pl.DataFrame(rows).select("file", "label", "grade", "verdict", "top_fault"))
    graded = table.filter(pl.col("grade").str.starts_with("Y"))
    print("| CWRU, faulty records | Measured | Step | Goal |\n|---|---|---|---|")
    first = f"{graded['ranked_first'].sum()} of {len(graded)}"
    print(f"| Right fault ranked first, graded Y1 or Y2 | {first} | 42 | 44 |")
    print(f"| Verdicts, of {len(table)} | {counted(table['outcome'])} | 75 / 2 wrong | 90 / 0 |")
    print(f"| Those missed | {counted(table.filter(outcome='missed')['verdict'])} | | |")
    print(f"| Those wrong | {', '.join(table.filter(outcome='wrong')['file'])} | | |")


def healthy():
    print("| Healthy recordings | Verdicts |\n|---|---|")
    for row, recording in mirrored(
        "cwru.csv", lambda r: r.value("group") == "normal" and r.bearing
    ):
        show(f"{row.file}, {row.value('sensor')}", [recording])
    for end, bearing in ("DE", "6205"), ("FE", "6203"):
        options = {"channel": f"X099_{end}_time", "rate": 48_000}
        show(f"CWRU 99, {end}", sample("cwru_resaved/*", rpm=1750, bearing=bearing, **options))
    show("MFPT", sample("mfpt/*.txt", rate=48_828, rpm=1500, bearing="MFPT"))
    for gears in ("spur", "helical"):
        machine = sw.Machine.read(ROOT / f"config/machines/phm2009_{gears}.yaml")
        own = [one for _, one in mirrored("phm2009.csv", lambda r, g=gears: r.part == f"{g} 1")]
        show(f"PHM {gears} 1, whole machine and tach", own, machine)
        alone = (replace(one, tach=None, bearing="ER-10K") for one in own)
        show(f"PHM {gears} 1, input bearing and nominal speed", alone)
    show("IMS, 12 to 14 February", ims("1[2-4]"))
    show("Gearbox without a tach", sample("gearbox*/health*", rate=25_600, rpm=1194), PINION)


def faulty():
    print("| Faulty recordings | Verdicts |\n|---|---|")
    for race in ("Inner", "Outer"):
        show(f"MFPT, {race.lower()} race", sample(f"mfpt/{race}*", rpm=1500, bearing="MFPT"))
    for title, days in ("15", "15"), ("16", "16"), ("17 to 19", "1[7-9]"):
        show(f"IMS, {title} February", ims(days))
    show("Gearbox without a tach", sample("gearbox*/fault*", rate=51_200, rpm=1692), PINION)
    (planetary,) = sample("planetary_raw/*", rate=12_800, rpm=2400)
    found = sw.diagnose_recording(planetary, PLANETARY)
    print(f"| Planetary gearbox | {found.verdict}. {found.reason} |")


def ims(days):
    return sample(f"ims/2004.02.{days}.*", rate=20_480, rpm=2000, bearing="ZA-2115")


def simulated(sound=1000, damaged=200):
    from bearing_signals import impacts, sound_machine

    print("| Simulated signals | Verdicts |\n|---|---|")
    verdicts = (sw.diagnose(x, **given).verdict for x, _, given in map(sound_machine, range(sound)))
    print(f"| {sound:,} sound machines | {counted(verdicts)} |", flush=True)
    outcomes = []
    for seed in range(sound, sound + damaged):
        (x, turns, given), rng = sound_machine(seed), np.random.default_rng(seed)
        fault, rate = list(given["bearing"].orders)[seed % 4], given["rate"]
        spread = {"slip": rng.uniform(-0.015, 0.01), "jitter": rng.uniform(0, 0.015)}
        hz = rng.uniform(0.2, 0.4) * rate
        x += 0.7 * impacts(turns, given["bearing"], fault, rate=rate, rng=rng, hz=hz, **spread)
        verdict = sw.diagnose(x, **given).verdict
        named = verdict in given["bearing"].orders
        outcomes.append("right" if verdict == fault else "wrong" if named else verdict)
    print(f"| {damaged} with a fault 3 dB under the noise | {counted(outcomes)} |")


# Only the 22 teeth are published. The mate's count is needed to form a pair, and is a guess.
PINION = sw.Machine(shafts=["in", "out"], gear_pairs=[{"shafts": ["in", "out"], "teeth": [22, 55]}])
# Inferred from the record. The number of planets moves no line that is tested.
PLANETARY = sw.Machine(
    shafts=["in", "middle", "out"],
    planetary_stages={
        name: {"sun": sun, "carrier": carrier, "sun_teeth": teeth, "ring_teeth": 100, "planets": 4}
        for name, sun, carrier, teeth in [
            ("first", "in", "middle", 20),
            ("second", "middle", "out", 28),
        ]
    },
)

if __name__ == "__main__":
    tables = {table.__name__: table for table in (cwru, healthy, faulty, simulated)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", help=f"any of {', '.join(tables)}; default: all")
    for name in parser.parse_args().tables or tables:
        tables[name]()
        print()
