"""Reading recordings and sheets, beside the quickest plain way that knows each file's layout.

The peers are told the separator, the columns and the rate, and don't check the times.
"""

import csv
import tempfile
import zipfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl
from scipy.io import loadmat, savemat, wavfile
from timing import Case

import shaftwise as sw
from shaftwise.recordings.feature_table import read_table
from shaftwise.recordings.quality import quality_problems
from shaftwise.recordings.sheet import SheetRow, read_sheet, write_sheet


def _same(ours: np.ndarray, theirs: np.ndarray) -> None:
    np.testing.assert_array_equal(ours, theirs)


def _text_cases(folder: Path, rows: int) -> Iterator[Case]:
    values = np.random.default_rng(0).normal(size=(rows, 3))
    timed, german, padded = folder / "timed.csv", folder / "german.csv", folder / "padded.zip"
    table = np.column_stack([np.arange(rows) / 51_200, values])
    np.savetxt(timed, table, "%.7f", ",", header="time,x,y,z", comments="")
    german.write_text(timed.read_text().replace(",", ";").replace(".", ","))
    with zipfile.ZipFile(padded, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("x.txt", "".join(f"{x:16.7e}{y:16.7e}{z:16.7e}\r\n" for x, y, z in values))

    def unzipped() -> np.ndarray:
        with zipfile.ZipFile(padded) as archive:
            return np.loadtxt(archive.read("x.txt").splitlines())[:, 0]

    def respelled() -> np.ndarray:
        lines = german.read_text().replace(",", ".").splitlines()
        return np.loadtxt(lines, delimiter=";", skiprows=1)[:, 1]

    for work, ours, theirs in [
        (
            "CSV with a time column",
            lambda: sw.read(timed, channel="x").samples,
            lambda: np.loadtxt(timed, delimiter=",", skiprows=1)[:, 1],
        ),
        ("CSV with decimal commas", lambda: sw.read(german, channel="x").samples, respelled),
        ("zipped padded text", lambda: sw.read(padded, channel=1, rate=1).samples, unzipped),
    ]:
        yield Case(
            work=f"Read {work}, {rows:,} rows",
            peer="np.loadtxt",
            ours=ours,
            theirs=theirs,
            agree=_same,
        )


def _checked(values: np.ndarray) -> np.ndarray:
    values = np.ascontiguousarray(values)
    assert np.isfinite(values).all()
    return values


def _binary_cases(folder: Path) -> Iterator[Case]:
    """These readers are the peer's own library and some checks, so they can only keep up."""
    rng = np.random.default_rng(0)
    many = rng.standard_normal((500_009, 32), np.float32)
    np.save(folder / "many.npy", many)
    savemat(folder / "x.mat", {"x": rng.normal(size=2_000_003), "fs": 51_200})
    pl.DataFrame(many[:, :4], list("abcd")).write_parquet(folder / "x.parquet")
    hour = np.resize(rng.integers(-9999, 9999, 1_000_003, np.int16), 3600 * 51_200)
    wavfile.write(folder / "hour.wav", 51_200, hour)
    del hour
    for work, peer, file, options, theirs in [
        (
            "NPY, 32 float32 channels",
            "np.load",
            "many.npy",
            {"channel": 1, "rate": 1},
            lambda path: np.load(path)[:, 0],
        ),
        ("MAT, 2,000,003 samples", "loadmat", "x.mat", {}, lambda path: loadmat(path)["x"][0]),
        (
            "Parquet, 4 channels",
            "Polars",
            "x.parquet",
            {"channel": "a", "rate": 1},
            lambda path: pl.read_parquet(path)["a"].to_numpy(),
        ),
        (
            "WAV, an hour at 51.2 kHz",
            "wavfile.read",
            "hour.wav",
            {},
            lambda path: wavfile.read(path)[1] / np.float32(32_768),
        ),
    ]:
        yield Case(
            work=f"Read {work}",
            peer=peer,
            ours=lambda path=folder / file, options=options: sw.read(path, **options).samples,
            theirs=lambda path=folder / file, read=theirs: _checked(read(path)),
            agree=lambda ours, theirs: _same(ours[::97], theirs[::97]),
        )


def _table_cases(folder: Path) -> Iterator[Case]:
    sheet = folder / "sheet.csv"
    rows = [
        {
            "file": f"{i}.npy",
            "rate_hz": 25_600,
            "rpm": 1480 + i % 9,
            "label": "ab"[i % 2],
            "recorded_at": f"2024-03-{1 + i // 1440:02} {i // 60 % 24:02}:{i % 60:02}",
        }
        for i in range(5000)
    ]
    write_sheet(sheet, rows)
    for row in rows:
        (folder / row["file"]).touch()

    def plain_sheet() -> list[SheetRow]:
        with sheet.open(encoding="utf-8-sig") as stream:
            listed = [SheetRow(**row, path=folder / row["file"]) for row in csv.DictReader(stream)]
        assert all(row.path.is_file() for row in listed)
        return listed

    table = folder / "table.csv"
    values = pl.DataFrame(np.random.default_rng(0).normal(size=(20_000, 50)))
    values.with_columns(label=pl.lit("worn")).write_csv(table)
    yield Case(
        work="Read and check a feature table, 20,000 x 50",
        peer="Polars, on a clean table",
        ours=lambda: read_table(table, text=["label"]),
        theirs=lambda: pl.read_csv(table),
        agree=lambda ours, theirs: _same(ours["column_7"], theirs["column_7"]),
    )
    yield Case(
        work="Read and check a sheet, 5,000 rows",
        peer="csv and pydantic, on a clean sheet",
        ours=lambda: read_sheet(sheet),
        theirs=plain_sheet,
        agree=lambda ours, theirs: _same(*([r.recorded_at for r in x] for x in (ours, theirs))),
    )


def _quality_case() -> Case:
    x = np.random.default_rng(0).standard_normal(5_000_011, np.float32).clip(-4, 4)
    recording = sw.Recording(name="x", samples=x, rate=51_200)

    def plain() -> int:
        _, counts = np.unique(x, return_counts=True)
        assert np.diff(np.flatnonzero(np.diff(x))).max() < 32
        return counts[0] + counts[-1]

    return Case(
        work="Quality checks, 5,000,011 samples",
        peer="np.unique and run lengths",
        ours=lambda: quality_problems(recording),
        theirs=plain,
        agree=lambda ours, theirs: _same(ours[0].split()[1], f"{theirs:,}"),
    )


def others() -> Iterator[Case]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for rows in 20_480, 500_009:
            yield from _text_cases(folder, rows)
        yield from _binary_cases(folder)
        yield from _table_cases(folder)
    yield _quality_case()
