"""Shafts, gears and bearings, and every ratio and order that follows from them."""

from shaftwise.machine.bearing import Bearing, MountedBearing
from shaftwise.machine.gears import Gear, GearPair, PlanetaryStage, Rotor
from shaftwise.machine.machine import Machine

__all__ = ["Bearing", "Gear", "GearPair", "Machine", "MountedBearing", "PlanetaryStage", "Rotor"]
