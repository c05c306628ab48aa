import gzip
import zipfile

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from shaftwise.errors import ShaftwiseError
from shaftwise.recordings.loading import read, read_channels

X = np.random.default_rng(0).normal(size=200).round(5)
LINES = [f"{i / 8000:.6f},{x:.5f}" for i, x in enumerate(X)]
BODY = "\n".join(LINES) + "\n"
HEADER = "Time (s),Motor (g)\n"
CLEAN = HEADER + BODY


@pytest.fixture
def saved(tmp_path):
    def saved(text, name="x.csv"):
        (tmp_path / name).write_bytes(text.encode() if isinstance(text, str) else text)
        return tmp_path / name

    return saved


def with_line(at, line):
    return HEADER + "\n".join([*LINES[:at], line, *LINES[at + 1 :]])


def timed(header, stamp):
    return header + "".join(f"{stamp(i)},{x}\n" for i, x in enumerate(X))


SAVED = {
    "clean": CLEAN,
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "tabs and decimal commas": CLEAN.replace(",", "\t").replace(".", ","),
    "spaces and decimal commas": CLEAN.replace(",", "  ").replace(".", ","),
    "quoted decimal commas": HEADER
    + "".join(f'"{x}"\n' for x in LINES).replace(",", '","').replace(".", ","),
    "padded": "  " + CLEAN.replace(",", "    ").replace("\n", " \n  "),
    "spaces round commas": CLEAN.replace(",", " , "),
    "mark and CRLF": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "CR alone": CLEAN.replace("\n", "\r"),
    "preamble": 'Logger 3000, "hall 2\nSerial,1234\nSample rate,8000\n\n' + CLEAN,
    "preamble in a code page": "Prüfstand\n".encode("cp1252") + CLEAN.encode(),
    "units row": "Time,Motor\ns,g\n" + BODY,
    "units row in brackets": "TIME,MOTOR\n[s],[g]\n" + BODY,
    "comment header": "# " + CLEAN,
    "blank rows": CLEAN.replace("\n", "\n\n,\n"),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "footer": CLEAN + "End of data\n",
    "minus signs": CLEAN.replace("-", "−"),
    "text column": CLEAN.replace("\n", ",ok\n"),
    "date column": CLEAN.replace("\n", ",05.03.2024\n").replace("05.03.2024", "Day", 1),
    "milliseconds": timed("time_ms,Motor [g]\n", lambda i: i / 8),
    "epoch": timed("timestamp,Motor [g]\n", lambda i: f"{1.7e9 + i / 8000:.6f}"),
    "clock": timed("When,Motor [g]\n", lambda i: f"2024-03-05 14:30:{i / 8000:09.6f}"),
    "row index": timed(",t,Motor [g]\n", lambda i: f"{i},{i / 8000}"),
}


@pytest.mark.parametrize("text", SAVED.values(), ids=SAVED)
def test_a_recording_reads_the_same_however_it_was_saved(saved, text):
    recording = read(saved(text))
    np.testing.assert_array_equal(recording.samples, X)
    assert (recording.rate, recording.unit) == (8000, "g")


@pytest.mark.parametrize(
    "header", ["", "E1\n", "Pump 3\nacc\ng\n", "Sample rate: 8 kHz\n", "Gain,10\n"]
)
@pytest.mark.parametrize("mark", ".,")
def test_one_column(saved, header, mark):
    path = saved(header + "\n".join(map(str, X)).replace(".", mark))
    np.testing.assert_array_equal(read(path, rate=8000).samples, X)


def test_a_preamble_gives_the_rate(saved):
    assert read(saved("Sampling frequency (kHz);25,6\nacc\n1,5\n-2,25\n")).rate == 25_600


def test_numbered_columns_are_no_sample(saved):
    assert read(saved("0,1\n" + "1.5,2.5\n" * 9), channel=1, rate=1).samples.tolist() == [2.5] * 9


def test_a_lone_zero_above_an_offset_signal_is_its_header(saved):
    body = "".join(f"{x}\n" for x in X + 9.81)
    np.testing.assert_array_equal(read(saved("0\n" + body), rate=1).samples, X + 9.81)


def test_names_with_spaces_stay_over_their_columns(saved):
    body = "".join(f"{x:12}{-x:12}\n" for x in X)
    recording = read(saved("   Acc X [g]   Acc Y [g]\n" + body), channel="acc y", rate=1)
    np.testing.assert_array_equal(recording.samples, -X)
    assert [c.name for c in read_channels(saved("Acc X Acc Y\n" + body))] == ["1", "2"]


def test_a_rising_frequency_beside_time_is_a_run_up(saved):
    text = "t,frequency,x\n" + "".join(f"{i / 8000},{10 + i / 9},{x}\n" for i, x in enumerate(X))
    assert read(saved(text), channel="x").rate == 8000


def test_zip_and_gzip(saved, tmp_path):
    with zipfile.ZipFile(tmp_path / "x.ZIP", "w") as archive:
        archive.writestr("x.csv", CLEAN)
        archive.writestr("__MACOSX/._x.csv", "twin")
    for path in tmp_path / "x.ZIP", saved(gzip.compress(CLEAN.encode()), "x.csv.gz"):
        np.testing.assert_array_equal(read(path).samples, X)


def test_pulse_times_may_be_a_shorter_column(saved):
    text = "x,pulses\n" + "".join(f"{x},{i / 100 if i < 5 else ''}\n" for i, x in enumerate(X))
    recording = read(saved(text), rate=1000, tach="pulses", tach_kind="pulse_times")
    assert (len(recording.samples), len(recording.tach)) == (200, 5)


REFUSED = {
    '"n/a".* line 2\\.': with_line(0, "0,n/a"),
    '"#DIV/0!".* line 2\\.': with_line(0, "#DIV/0!,0.5"),
    '"0.000000 s".* line 2\\.': HEADER + BODY.replace(",", " s,"),
    '"1.2 g".* line 52': with_line(50, "0.00625,1.2 g"),
    "empty cell on line 52": with_line(50, "0.00625,"),
    "empty cell on line 201": with_line(199, "0.024875"),
    "nan at sample 51": with_line(50, "0.00625,NaN"),
    "line 52 has more than": with_line(50, "0.00625,1,5"),
    "unevenly sampled.*sample 50": with_line(50, ""),
    '"Total"': CLEAN + "Total,3.2\n",
    "is a spectrum": "Frequency (CPM),Amplitude\n" + BODY,
    "spectrum": "Frequency (Hz),Amplitude\n" + BODY,
    '2 channels: "a" and "b"': "t,a,b\n" + BODY.replace("\n", ",1.5\n"),
    "no sample rate": BODY,
    "no sample rate in": timed("time,x\n", lambda i: i / 8),
    "stated to be at 4000 Hz": "fs = 4000\n" + CLEAN,
    "decimal comma, or two": "12,5\n13,25\n11,75\n",
    "both separators and decimal": HEADER + BODY.replace(".", ","),
    "thousands": "x\n" + "1.234\n987\n" * 9,
    "UTF-16": CLEAN.encode("utf-16"),
    "no rows of numbers": HEADER,
    "is empty": "",
    "along": ",".join(["0.5"] * 50_000),
}


@pytest.mark.parametrize("cause", REFUSED)
def test_what_is_in_doubt_is_refused_by_its_cause(saved, cause):
    with pytest.raises(ShaftwiseError, match=cause):
        read(saved(REFUSED[cause]))


def test_a_stated_rate_must_agree_with_the_file(saved):
    with pytest.raises(ShaftwiseError, match="8000 Hz by its file, but 8192 Hz"):
        read(saved(CLEAN), rate=8192)


@given(
    rate=st.sampled_from([1000, 10_000, 12_000, 20_480, 25_600, 48_000, 51_200]),
    spelling=st.sampled_from(["%.5f", "%.6f", "%.9f", "%.6g", "%.18e"]),
    lost=st.integers(1, 19_996),
)
def test_rounded_times_give_the_rate_and_show_a_gap(tmp_path_factory, rate, spelling, lost):
    path = tmp_path_factory.getbasetemp() / "rounded.csv"
    lines = [f"{spelling % (i / rate)},0.5\n" for i in range(20_000)]
    path.write_text("time,x\n" + "".join(lines))
    assert read(path).rate == rate
    path.write_text("time,x\n" + "".join(lines[:lost] + lines[lost + 3 :]))
    assert "unevenly" in read_channels(path)[1].refusal
