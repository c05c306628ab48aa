"""A whole machine."""

import os
from fractions import Fraction
from pathlib import Path
from typing import Self

from pydantic import Field, model_validator

from shaftwise.errors import ShaftwiseError, suggestion
from shaftwise.machine.bearing import Bearing, MountedBearing
from shaftwise.machine.gears import Gear, GearPair, PlanetaryStage, Rotor
from shaftwise.settings import Settings, read_yaml


class Machine(Settings):
    """Shafts, gear pairs, planetary stages and bearings.

    The first shaft is the reference: the tach and any stated speed belong to it, and every ratio
    and order is per turn of it.

    >>> pair = {"shafts": ["in", "out"], "teeth": [16, 64]}
    >>> box = Machine(shafts=["in", "out"], gear_pairs=[pair])
    >>> box.rotor("out").ratio, box.mesh_orders
    (0.25, [16.0])
    """

    shafts: tuple[str, ...] = Field(min_length=1, max_length=100)
    gear_pairs: tuple[GearPair, ...] = Field(default=(), max_length=200)
    planetary_stages: dict[str, PlanetaryStage] = Field(default={}, max_length=100)
    bearings: dict[str, MountedBearing] = Field(default_factory=dict)

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        named = [shaft for link in self._links() for shaft in link.shafts]
        for shaft in named + [bearing.shaft for bearing in self.bearings.values()]:
            if shaft not in self.shafts:
                raise ValueError(f'"{shaft}" is not among shafts. {suggestion(shaft, self.shafts)}')
        for link in self._links():
            if link.shafts[0] == link.shafts[1]:
                raise ValueError(f'gears join "{link.shafts[0]}" to itself. Name the other shaft.')
        names = [rotor.name for rotor in self.rotors]
        if twice := [name for name in names if names.count(name) > 1]:
            raise ValueError(f'the name "{twice[0]}" is used twice. Rename one.')
        return self

    @classmethod
    def read(cls, path: str | os.PathLike[str]) -> Self:
        """The machine that a YAML file describes."""
        return cls.parse(read_yaml(Path(path)), source=Path(path))

    @property
    def rotors(self) -> list[Rotor]:
        """Each shaft, then each planetary stage's ``_sun``, ``_planet`` and ``_ring``."""
        ratios = self._ratios()
        rotors = []
        for shaft in self.shafts:
            counts = [
                teeth
                for pair in self.gear_pairs
                for on, teeth in zip(pair.shafts, pair.teeth, strict=True)
                if on == shaft
            ]
            # Equal counts on one shaft are one gear that meshes twice, or can't be told apart.
            gears = tuple(
                Gear(
                    name=f"{shaft}_{z}T", rotor=shaft, teeth=z, mesh_order=float(ratios[shaft] * z)
                )
                for z in dict.fromkeys(counts)
            )
            rotors.append(Rotor(name=shaft, ratio=float(ratios[shaft]), gears=gears))
        for name, stage in self.planetary_stages.items():
            rotors += stage.rotors(name, ratios[stage.carrier])
        return rotors

    def rotor(self, name: str) -> Rotor:
        """The shaft or planetary member of this name."""
        rotors = {rotor.name: rotor for rotor in self.rotors}
        if name not in rotors:
            raise ShaftwiseError(f'The machine has no shaft "{name}". {suggestion(name, rotors)}')
        return rotors[name]

    @property
    def gears(self) -> list[Gear]:
        return [gear for rotor in self.rotors for gear in rotor.gears]

    @property
    def shaft_orders(self) -> dict[str, float]:
        """Each shaft's turns per turn of the reference shaft."""
        ratios = self._ratios()
        return {shaft: float(ratios[shaft]) for shaft in self.shafts}

    @property
    def mesh_orders(self) -> list[float]:
        """Each mesh's tooth passes per turn of the reference shaft, in rising order."""
        return sorted({gear.mesh_order for gear in self.gears})

    def bearing(self, name: str) -> MountedBearing:
        """The machine's bearing of this name, or else the catalogue's on the reference shaft."""
        if name in self.bearings:
            return self.bearings[name]
        try:
            catalogued = Bearing.named(name)
        except ShaftwiseError:
            if not self.bearings:
                raise
            raise ShaftwiseError(
                f'The machine has no bearing "{name}". {suggestion(name, self.bearings)}'
            ) from None
        return MountedBearing(shaft=self.shafts[0], type=catalogued)

    def fault_orders(self, bearing: str) -> dict[str, float]:
        """A bearing's four fault orders, per turn of the reference shaft."""
        mounted = self.bearing(bearing)
        ratio = self.shaft_orders[mounted.shaft]
        return {fault: order * ratio for fault, order in mounted.type.orders.items()}

    def _links(self) -> list[GearPair | PlanetaryStage]:
        return [*self.gear_pairs, *self.planetary_stages.values()]

    def _ratios(self) -> dict[str, Fraction]:
        ratios = {self.shafts[0]: Fraction(1)}
        waiting = self._links()
        while link := next((w for w in waiting if ratios.keys() & set(w.shafts)), None):
            waiting.remove(link)
            first, second = link.shafts
            if first not in ratios:
                ratios[first] = ratios[second] / link.speed_ratio
            speed = ratios[first] * link.speed_ratio
            if ratios.setdefault(second, speed) != speed:
                raise ValueError(f'the gears give "{second}" two speeds. Check the tooth counts.')
        if loose := [shaft for shaft in self.shafts if shaft not in ratios]:
            raise ValueError(
                f'no gears join "{loose[0]}" to "{self.shafts[0]}". Add them, or remove the shaft.'
            )
        return ratios
