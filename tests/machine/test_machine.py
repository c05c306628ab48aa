from pathlib import Path

import pytest

import shaftwise as sw

MACHINES = Path(__file__).parents[2] / "config" / "machines"
STAGE = {"sun": "a", "carrier": "b", "sun_teeth": 20, "ring_teeth": 100, "planets": 3}


@pytest.mark.parametrize(
    ("name", "published"),
    [
        ("6205", [5.4152, 3.5848, 4.7135, 0.39828]),
        ("skf 6203-2RS JEM", [4.9469, 3.0530, 3.9874, 0.3817]),
    ],
)
def test_fault_orders_are_the_published_ones(name, published):
    assert list(sw.Bearing.named(name).orders.values()) == pytest.approx(published, abs=4e-4)


def test_a_contact_angle_of_90_degrees_makes_the_races_alike():
    orders = sw.Bearing(elements=10, element_diameter=1, pitch_diameter=8, contact_angle=90).orders
    assert list(orders.values()) == pytest.approx([5, 5, 8, 0.5])


def test_an_unknown_bearing_is_not_taken_for_its_neighbour():
    with pytest.raises(sw.ShaftwiseError, match=r'no bearing "6206".*Give its elements'):
        sw.Bearing.named(6206)


def test_diameters_in_different_units_are_refused():
    with pytest.raises(sw.ShaftwiseError, match="same unit"):
        sw.Bearing(elements=9, element_diameter=7.94, pitch_diameter=1.537)


def test_ratios_and_orders_follow_from_the_teeth():
    box = sw.Machine.read(MACHINES / "phm2009_helical.yaml")
    assert box.shaft_orders == pytest.approx({"input": 1, "idler": 1 / 3, "output": 1 / 5})
    assert box.mesh_orders == [8, 16]
    assert box.rotor("idler").teeth == [48, 24]
    assert box.fault_orders("idler")["outer_race"] == pytest.approx(4 * (1 - 0.3125 / 1.319) / 3)


def test_planetary_members_turn_relative_to_their_carrier():
    box = sw.Machine.read(MACHINES / "planetary.yaml")
    ratios = [box.rotor(f"first_{member}").ratio for member in ("sun", "planet", "ring")]
    assert ratios == pytest.approx([1 - 1 / 6, 100 / 6 / 40, 1 / 6])
    second_sun = box.rotor("second_sun")
    assert 40 * second_sun.ratio == pytest.approx(5.2, abs=0.01)
    assert second_sun.gears[0].fault_order == pytest.approx(4 * second_sun.ratio)


def test_the_reference_may_be_the_slow_end():
    box = sw.Machine(shafts=["b", "a"], planetary_stages={"stage": STAGE})
    assert (box.shaft_orders["a"], box.mesh_orders) == (6, [100])


def pair(first, second, *teeth):
    return {"shafts": [first, second], "teeth": teeth}


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        ({}, 'no gears join "b"'),
        ({"gear_pairs": [pair("a", "bb", 10, 20)]}, 'Did you mean "b"'),
        ({"gear_pairs": [pair("a", "a", 10, 20)]}, "to itself"),
        ({"gear_pairs": [pair("a", "b", 10, 20), pair("b", "a", 30, 10)]}, "two speeds"),
        ({"gear_pairs": [pair("a", "b", 0, 20)]}, "teeth"),
        ({"planetary_stages": {"s": STAGE | {"ring_teeth": 10}}}, "swapped"),
        ({"planetary_stages": {"s": STAGE | {"ring_teeth": 99}}}, "give planet_teeth"),
        ({"shafts": ["a", "a"]}, "used twice"),
        ({"shafts": ["a"], "bearings": {"x": {"shaft": "a", "type": 1234}}}, "no bearing"),
    ],
)
def test_an_impossible_machine_is_refused(parts, message):
    with pytest.raises(sw.ShaftwiseError, match=message):
        sw.Machine(**{"shafts": ["a", "b"]} | parts)
