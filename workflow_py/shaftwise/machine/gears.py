"""Gear pairs and planetary stages."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Annotated, Self

from pydantic import Field, model_validator

from shaftwise.settings import Settings

Teeth = Annotated[int, Field(ge=1, le=10_000)]


@dataclass(frozen=True, kw_only=True)
class Gear:
    """One gear. Its orders count events per turn of the machine's reference shaft."""

    name: str
    rotor: str
    """The name of the rotor whose synchronous average shows this gear."""
    teeth: int
    mesh_order: float
    contacts: int = 1
    """How often a tooth meshes in one turn of the rotor: once for each planet on a sun or ring."""

    @property
    def fault_order(self) -> float:
        """How often one damaged tooth strikes."""
        return self.contacts * self.mesh_order / self.teeth


@dataclass(frozen=True, kw_only=True)
class Rotor:
    """A rotation to average over: a shaft, or a planetary member as seen from its carrier."""

    name: str
    ratio: float
    """Its turns per turn of the reference shaft."""
    gears: tuple[Gear, ...]

    @property
    def teeth(self) -> list[int]:
        """The tooth count of each gear, which is its mesh order in this rotor's average."""
        return [gear.teeth for gear in self.gears]


class GearPair(Settings):
    """Two gears in mesh, on fixed axes."""

    shafts: tuple[str, str]
    teeth: tuple[Teeth, Teeth]
    """In the order of ``shafts``."""

    @property
    def speed_ratio(self) -> Fraction:
        """Turns of the second shaft per turn of the first."""
        return Fraction(*self.teeth)


class PlanetaryStage(Settings):
    """A sun, and planets on a carrier, inside a fixed ring."""

    sun: str
    """The sun's shaft."""
    carrier: str
    """The carrier's shaft."""
    sun_teeth: Teeth
    ring_teeth: Teeth
    planet_teeth: Teeth | None = None
    """Half the difference of ring and sun, unless profile shift makes it otherwise."""
    planets: int = Field(ge=1, le=20)

    @model_validator(mode="after")
    def _planets_fit(self) -> Self:
        room = self.ring_teeth - self.sun_teeth
        if room < 2:
            raise ValueError("the ring must have more teeth than the sun. Are they swapped?")
        if self.planet_teeth is None and room % 2:
            raise ValueError("ring_teeth - sun_teeth is odd, so give planet_teeth too.")
        return self

    @property
    def shafts(self) -> tuple[str, str]:
        return self.sun, self.carrier

    @property
    def speed_ratio(self) -> Fraction:
        """Turns of the carrier per turn of the sun: Zs / (Zs + Zr)."""
        return Fraction(self.sun_teeth, self.sun_teeth + self.ring_teeth)

    def rotors(self, name: str, carrier_ratio: Fraction) -> list[Rotor]:
        """Sun, planet and ring, each turning relative to the carrier at mesh / teeth."""
        mesh = carrier_ratio * self.ring_teeth
        members = {
            f"{name}_sun": (self.sun_teeth, self.planets),
            f"{name}_planet": (self.planet_teeth or (self.ring_teeth - self.sun_teeth) // 2, 2),
            f"{name}_ring": (self.ring_teeth, self.planets),
        }
        gears = [
            Gear(name=member, rotor=member, teeth=teeth, mesh_order=float(mesh), contacts=contacts)
            for member, (teeth, contacts) in members.items()
        ]
        return [Rotor(name=g.name, ratio=float(mesh / g.teeth), gears=(g,)) for g in gears]
