"""Reading recordings and sheets, beside the quickest plain way that knows each file's layout.

The peers are told the separator, the columns and the rate, and check nothing.
"""

import tempfile
import zipfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from timing import Case

from shaftwise.recordings.loading import read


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
            lambda: read(timed, channel="x").samples,
            lambda: np.loadtxt(timed, delimiter=",", skiprows=1)[:, 1],
        ),
        ("CSV with decimal commas", lambda: read(german, channel="x").samples, respelled),
        ("zipped padded text", lambda: read(padded, channel=1, rate=1).samples, unzipped),
    ]:
        yield Case(
            work=f"Read {work}, {rows:,} rows",
            peer="np.loadtxt",
            ours=ours,
            theirs=theirs,
            agree=_same,
        )


def others() -> Iterator[Case]:
    with tempfile.TemporaryDirectory() as folder:
        for rows in 20_480, 500_009:
            yield from _text_cases(Path(folder), rows)
