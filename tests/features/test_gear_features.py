import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import shaftwise as sw
from shaftwise.features.recipe import Recipe

MACHINES = Path(__file__).parents[2] / "config" / "machines"
RIG = sw.Machine.read(MACHINES / "gear_rig.yaml")


def chipped(size=10, **options):
    plan = sw.Simulation(gear="intermediate_64T", **{"seconds": 5} | options)
    return plan.record(RIG, rpm=1200, load=20, size=size)


def measured(recording, features=("gear", "signature"), turns=40):
    recipe = Recipe(window={"turns": turns}, features=list(features), machine=RIG)
    return recipe.measure(recipe.cut(recording))


def test_a_window_is_averaged_as_tsa_would():
    made = chipped()
    pulses = sw.tach_pulses(made.tach, rate=made.rate)
    pulses = sw.angle_from_pulses(pulses, pulses_per_rev=60).pulse_times[: 40 * 60 + 1]
    average = sw.tsa(
        made.samples, rate=made.rate, pulse_times=pulses, pulses_per_rev=60, ratio=35 / 64
    )
    found = measured(made, ["gear"])
    for name, value in sw.gear_indicators(average, teeth=[64, 18]).items():
        assert found[f"gear.intermediate.{name}"][0] == pytest.approx(value, rel=0.01), name


def test_a_window_sees_only_its_own_samples():
    made = chipped()
    before = measured(made)
    spoilt = made.samples.copy()
    spoilt[round(before["end_s"][0] * made.rate) :] *= 50
    after = measured(replace(made, samples=spoilt))
    assert {name: v[0] for name, v in before.items()} == {name: v[0] for name, v in after.items()}


def test_the_signature_ignores_gain_and_bias():
    made = chipped()
    plain = measured(made, ["signature"])
    scaled = measured(replace(made, samples=made.samples.astype(float) * 1e-6 + 3), ["signature"])
    np.testing.assert_allclose(list(scaled.values()), list(plain.values()), atol=0.01)


def test_a_knock_deepens_the_modulation_of_its_own_shaft():
    sound, damaged = (measured(chipped(size), ["signature"]) for size in (0, 30))

    def rise(shaft):
        return max((damaged[n] - sound[n]).mean() for n in sound if f"modulation.{shaft}_" in n)

    assert rise("intermediate") > 10
    assert rise("intermediate") > rise("input") + 5


def test_without_a_tach_the_mesh_is_followed():
    made = chipped(ripple=0.001)
    with_tach, without = (measured(r, ["gear"]) for r in (made, replace(made, tach=None)))
    name = "gear.intermediate.RMS"
    np.testing.assert_allclose(without[name], with_tach[name], rtol=0.05)


def test_a_window_shorter_than_the_slowest_turn_is_refused():
    with pytest.raises(sw.ShaftwiseError, match=r"less than one turn.*8.23 turns.*Lengthen"):
        measured(chipped(), turns=5)


def test_evidence_points_to_the_damaged_shaft():
    assert not any(gear.impact for gear in sw.gear_evidence(chipped(0), RIG))
    found = sw.gear_evidence(chipped(5), RIG)
    assert [gear.gear for gear in found if gear.impact] == ["intermediate_64T", "intermediate_18T"]
    assert json.loads(json.dumps(found[1].to_dict()))["mesh_hz"] == pytest.approx(700, rel=0.02)


def test_evidence_says_why_a_gear_was_not_assessed():
    assert "Record longer" in sw.gear_evidence(chipped(seconds=1), RIG)[-1].summary
    assert "no tach" in sw.gear_evidence(replace(chipped(), tach=None, rpm=None), RIG)[0].summary
