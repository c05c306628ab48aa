from datetime import datetime, timedelta

import numpy as np
import polars as pl

from shaftwise.diagnosis.agreement import agreement
from shaftwise.diagnosis.settings import DiagnosisSettings
from shaftwise.diagnosis.table import ROW
from shaftwise.diagnosis.trend import TREND, first_alarms, trend

START = datetime(2025, 1, 1)


def history(channel="a", days=40, **changes):
    """A steady point. Each change maps a column to the values that it takes on some days."""
    rng = np.random.default_rng(0)
    rows = [
        {"recording": f"{day}.wav", "channel": channel, "recorded_at": START + timedelta(day)}
        | {"verdict": "no_fault", "faults": [], "gears": [], "kurtosis": 3.0}
        | {"rms": rng.normal(1, 0.03), "score.outer_race": rng.exponential()}
        | {name: values[day] for name, values in changes.items() if day in values}
        for day in range(days)
    ]
    schema = {**ROW, "recording": pl.String, "channel": pl.String, "recorded_at": pl.Datetime}
    return pl.DataFrame(rows, schema)


def alarms(table, **settings):
    found = first_alarms(trend(table, DiagnosisSettings(**settings)))
    return found.select("point", "recording", "indicator", "fault").rows()


def test_one_high_record_is_no_alarm_but_a_run_is_dated_from_its_start():
    scores = dict.fromkeys([15, 20, 21, *range(30, 40)], 25.0)
    table = history(**{"score.outer_race": scores}).sample(fraction=1, shuffle=True, seed=0)
    assert alarms(table) == [("a", "30.wav", "score.outer_race", "outer_race")]
    assert alarms(table, sustained_records=2)[0][1] == "20.wav"


def test_each_point_has_its_own_baseline():
    loud = history("b").with_columns(pl.col("rms") * 10)
    rising = history(rms=dict.fromkeys(range(25, 40), 2.0))
    assert alarms(pl.concat([rising, loud])) == [
        ("a", "25.wav", "rms", None),
        ("b", None, None, None),
    ]


def test_a_gears_na4_uses_the_early_variance():
    gears = {
        day: [{"gear": "out", "m2": m, "m4": 3 * m * m}]
        for day, m in enumerate([1] * 30 + [2] * 10)
    }
    table = trend(history(gears=gears))
    assert table.filter(indicator="out.NA4*")["value"].to_list() == [3] * 30 + [12] * 10
    assert first_alarms(table)["fault"].to_list() == ["gear_tooth"]


def test_few_or_undated_records_give_no_limits():
    short = trend(history(days=4))
    assert short.schema == TREND
    assert short["limit"].is_null().all() and not short["alarm"].any()
    assert trend(history().with_columns(recorded_at=None)).is_empty()


def test_agreement_counts_each_kind_of_outcome():
    cases = [
        ("cage", "cage", "right"),
        ("cage", "inner_race", "wrong"),
        ("cage", "no_fault", "missed"),
        ("Healthy", "inconclusive", "quiet"),
        ("healthy", "cage", "false_alarm"),
        ("worn", "cage", None),
    ]
    table = pl.DataFrame(cases, ["label", "verdict", "wanted"], orient="row")
    found = agreement(table.with_columns(top_fault="verdict"))
    assert found["outcome"].to_list() == found["wanted"].to_list()


def test_a_point_has_no_limit_until_it_could_raise_an_alarm():
    assert trend(history(days=7))["limit"].count() == 0
    assert trend(history(days=8))["limit"].null_count() == 0
