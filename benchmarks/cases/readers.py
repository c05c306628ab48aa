"""Reading recordings and sheets, beside the quickest plain way that knows each file's layout.

The peers are told the separator, the columns and the rate, and don't check the times.
"""

import csv
import hashlib
import tempfile
import zipfile
from collections.abc import Callable, Iterator
from pathlib import Path

import lvm_read
import nptdms
import numpy as np
import polars as pl
import pyuff
from scipy.io import loadmat, savemat, wavfile
from timing import Case

import shaftwise as sw
from shaftwise.recordings.feature_table import read_feature_table
from shaftwise.recordings.quality import assess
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


def _write_lvm(path: Path, values: np.ndarray) -> None:
    header = (
        "LabVIEW Measurement\t\nSeparator\tTab\nX_Columns\tNo\n***End_of_Header***\t\n\t\n"
        "Channels\t4\t\t\t\t\nDelta_X" + "\t1.953125E-5" * 4 + "\t\n***End_of_Header***\n"
        "X_Value\ta\tb\tc\td\tComment"
    )
    np.savetxt(path, values, "\t%.6f" * 4, header=header, comments="")


def _write_uff(path: Path, values: np.ndarray) -> None:
    points = dict.fromkeys(["rsp_node", "rsp_dir", "ref_node", "ref_dir", "func_type"], 1)
    kinds = {"abscissa_spacing": 1, "abscissa_spec_data_type": 17, "orddenom_spec_data_type": 0}
    times = np.arange(len(values)) / 51_200
    functions = [
        {"type": 58, "rsp_ent_name": name, "x": times, "data": x, **points, **kinds}
        for name, x in zip("abcd", values.T.astype(float), strict=True)
    ]
    pyuff.UFF(str(path)).write_sets(functions, mode="overwrite")


def _write_tdms(path: Path, values: np.ndarray) -> None:
    with nptdms.TdmsWriter(path) as writer:
        for block in np.array_split(values, len(values) // 5120):
            writer.write_segment(
                [
                    nptdms.ChannelObject("Rig", name, x, {"wf_increment": 1 / 51_200})
                    for name, x in zip("abcd", block.T, strict=True)
                ]
            )


def _one_of_tdms(path: Path) -> np.ndarray:
    with nptdms.TdmsFile.open(path) as file:
        return file["Rig"]["a"][:]


def _reading(work: str, path: Path, options: dict, peers: dict[str, Callable]) -> Iterator[Case]:
    for peer, read in peers.items():
        yield Case(
            work=f"Read {work}",
            peer=peer,
            ours=lambda: sw.read(path, **options).samples,
            theirs=lambda read=read: _checked(read(path)),
            agree=lambda ours, theirs: _same(ours[::97], theirs[::97]),
        )


def _binary_cases(folder: Path) -> Iterator[Case]:
    """Where a peer makes the one library call that the reader must, the reader can only keep up."""
    rng = np.random.default_rng(0)
    many = rng.standard_normal((500_009, 32), np.float32)
    np.save(folder / "many.npy", many)
    savemat(folder / "x.mat", {"x": rng.normal(size=2_000_003), "fs": 51_200})
    pl.DataFrame(many[:, :4], list("abcd")).write_parquet(folder / "x.parquet")
    _write_tdms(folder / "x.tdms", many[:, :4])
    _write_uff(folder / "x.uff", many[:50_021, :4])
    _write_lvm(folder / "x.lvm", many[:50_021, :4])
    hour = np.resize(rng.integers(-9999, 9999, 1_000_003, np.int16), 3600 * 51_200)
    wavfile.write(folder / "hour.wav", 51_200, hour)
    del hour
    yield from _reading(
        "NPY, one of 32 float32 channels",
        folder / "many.npy",
        {"channel": 1, "rate": 1},
        {
            "np.load": lambda path: np.load(path)[:, 0],
            "np.load, mapped": lambda path: np.load(path, mmap_mode="r")[:, 0],
        },
    )
    yield Case(
        work="Read NPY, all of 32 float32 channels",
        peer="np.load, transposed",
        ours=lambda: sw.read_channels(folder / "many.npy"),
        theirs=lambda: np.ascontiguousarray(np.load(folder / "many.npy").T),
        agree=lambda ours, theirs: _same(ours[7].samples, theirs[7]),
    )
    yield from _reading(
        "MAT, 2,000,003 samples", folder / "x.mat", {}, {"loadmat": lambda p: loadmat(p)["x"][0]}
    )
    yield from _reading(
        "Parquet, one of 4 channels",
        folder / "x.parquet",
        {"channel": "a", "rate": 1},
        {
            "Polars": lambda path: pl.read_parquet(path)["a"].to_numpy(),
            "Polars, that column": lambda p: pl.read_parquet(p, columns=["a"])["a"].to_numpy(),
        },
    )
    yield from _reading(
        "TDMS, one of 4 channels",
        folder / "x.tdms",
        {"channel": "a"},
        {
            "npTDMS": lambda path: nptdms.TdmsFile.read(path)["Rig"]["a"][:],
            "npTDMS, that channel": _one_of_tdms,
        },
    )
    yield from _reading(
        "UFF, one of 4 channels",
        folder / "x.uff",
        {"channel": "a"},
        {
            "pyuff": lambda path: pyuff.UFF(str(path)).read_sets()[0]["data"],
            "pyuff, that set": lambda path: pyuff.UFF(str(path)).read_sets(0)["data"],
        },
    )
    yield from _reading(
        "LVM, one of 4 channels",
        folder / "x.lvm",
        {"channel": "a"},
        {"lvm_read": lambda path: lvm_read.read_str(path.read_text())[0]["data"][:, 0]},
    )
    yield from _reading(
        "WAV, an hour at 51.2 kHz",
        folder / "hour.wav",
        {},
        {"wavfile.read": lambda path: wavfile.read(path)[1] / np.float32(32_768)},
    )


def _sheet_case(folder: Path, length: int) -> Case:
    sheet = folder / "sheet.csv"
    rows = [
        {
            "file": f"{i}.npy",
            "rate_hz": 25_600,
            "rpm": 1480 + i % 9,
            "label": "ab"[i % 2],
            "recorded_at": f"2024-03-{1 + i // 1440:02} {i // 60 % 24:02}:{i % 60:02}",
        }
        for i in range(length)
    ]
    write_sheet(sheet, rows)
    for row in rows:
        (folder / row["file"]).touch()

    def plain() -> list[SheetRow]:
        with sheet.open(encoding="utf-8-sig") as stream:
            listed = [SheetRow(**row, path=folder / row["file"]) for row in csv.DictReader(stream)]
        assert all(row.path.is_file() for row in listed)
        return listed

    return Case(
        work=f"Read and check a sheet, {length:,} rows",
        peer="csv and pydantic, on a clean sheet",
        ours=lambda: read_sheet(sheet),
        theirs=plain,
        agree=lambda ours, theirs: _same(*([r.recorded_at for r in x] for x in (ours, theirs))),
    )


def _feature_table_case(folder: Path, length: int) -> Case:
    table = folder / "table.csv"
    values = pl.DataFrame(np.random.default_rng(0).normal(size=(length, 50)))
    values.with_columns(label=pl.lit("worn")).write_csv(table)
    return Case(
        work=f"Read and check a feature table, {length:,} x 50",
        peer="Polars, on a clean table",
        ours=lambda: read_feature_table(table, text=["label"]),
        theirs=lambda: pl.read_csv(table),
        agree=lambda ours, theirs: _same(ours["column_7"], theirs["column_7"]),
    )


def _quality_case(length: int) -> Case:
    x = np.random.default_rng(0).standard_normal(length, np.float32).clip(-3, 3)

    def plain() -> int:
        _, counts = np.unique(x, return_counts=True)
        assert np.diff(np.flatnonzero(np.diff(x))).max() < 32
        hashlib.sha256(np.packbits([x[1:] > x[:-1], x[1:] < x[:-1]])).hexdigest()
        assert x.std(dtype=float) > 0
        return counts[0] + counts[-1]

    return Case(
        work=f"Quality checks, {length:,} samples",
        peer="np.unique, run lengths, std and a hash",
        ours=lambda: assess(x),
        theirs=plain,
        agree=lambda ours, theirs: _same(ours.problems[0].split()[1], f"{theirs:,}"),
    )


def others() -> Iterator[Case]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for rows in 20_480, 500_009:
            yield from _text_cases(folder, rows)
        yield from _binary_cases(folder)
        yield from (_feature_table_case(folder, rows) for rows in (503, 20_000))
        yield from (_sheet_case(folder, rows) for rows in (101, 5000))
    yield from map(_quality_case, (20_011, 5_000_011))
