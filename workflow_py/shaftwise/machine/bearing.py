"""Rolling bearings and their fault orders."""

import math
import re
from typing import Any, Self

from pydantic import Field, field_validator, model_validator

from shaftwise.errors import ShaftwiseError
from shaftwise.settings import Settings

# Elements, element diameter and pitch diameter in inches, and contact angle in degrees, as given
# by the publishers of the recordings in which each bearing appears.
CATALOGUE = {
    "6203": (8, 0.2656, 1.122, 0.0),  # CWRU, fan end
    "6205": (9, 0.3126, 1.537, 0.0),  # CWRU, drive end
    "ER-10K": (8, 0.3125, 1.319, 0.0),  # PHM 2009
    "MFPT": (8, 0.235, 1.245, 0.0),  # the MFPT test rig
    "ZA-2115": (16, 0.331, 2.815, 15.17),  # IMS
}


class Bearing(Settings):
    """A rolling bearing whose inner race turns with the shaft. The diameters share any one unit.

    >>> bearing = Bearing(elements=9, element_diameter=0.3126, pitch_diameter=1.537)
    >>> round(bearing.orders["inner_race"], 4)
    5.4152
    """

    elements: int = Field(ge=3, le=1000)
    """Balls or rollers in one row."""
    element_diameter: float = Field(gt=0)
    pitch_diameter: float = Field(gt=0)
    contact_angle: float = Field(default=0.0, ge=0, le=90)
    """In degrees."""

    @model_validator(mode="after")
    def _elements_fit(self) -> Self:
        # Catalogue figures are rounded, so a full complement may seem to overlap slightly.
        room = 1.05 * self.pitch_diameter * math.sin(math.pi / self.elements)
        if self.element_diameter > room:
            raise ValueError(
                f"{self.elements} elements of diameter {self.element_diameter:g} don't fit on a "
                f"pitch diameter of {self.pitch_diameter:g}. Give both in the same unit, and count "
                "the elements of one row."
            )
        return self

    @classmethod
    def named(cls, name: str | int) -> Self:
        """A bearing from the catalogue. Case, hyphens, "SKF" and seal suffixes don't matter.

        >>> Bearing.named("SKF 6205-2RS").elements
        9
        """
        key = re.sub(r"^SKF|(2RS[HL1]?|2?Z|ZZ)?(JEM)?(C3)?$", "", _letters_and_digits(str(name)))
        for known, (elements, element, pitch, angle) in CATALOGUE.items():
            if key == _letters_and_digits(known):
                return cls(
                    elements=elements,
                    element_diameter=element,
                    pitch_diameter=pitch,
                    contact_angle=angle,
                )
        # No "did you mean": the bearing with the nearest number has other fault orders.
        raise ShaftwiseError(
            f'The catalogue has no bearing "{name}", only {", ".join(CATALOGUE)}. '
            "Give its elements, element_diameter and pitch_diameter."
        )

    @property
    def orders(self) -> dict[str, float]:
        """Impacts per turn of the bearing's shaft for each fault, without slip.

        With n elements and k = (element / pitch diameter) cos(contact angle): inner race
        n (1 + k) / 2, outer race n (1 - k) / 2, cage (1 - k) / 2, and rolling element
        (pitch / element diameter)(1 - k²), twice its spin, since it strikes both races.
        """
        size = self.element_diameter / self.pitch_diameter
        k = size * math.cos(math.radians(self.contact_angle))
        return {
            "inner_race": self.elements * (1 + k) / 2,
            "outer_race": self.elements * (1 - k) / 2,
            "rolling_element": (1 - k * k) / size,
            "cage": (1 - k) / 2,
        }


class MountedBearing(Settings):
    """A bearing on one of a machine's shafts."""

    shaft: str
    type: Bearing
    """A name in the catalogue, or the geometry."""

    @field_validator("type", mode="before")
    @classmethod
    def _from_catalogue(cls, given: Any) -> Any:
        return Bearing.named(given) if isinstance(given, str | int) else given


def _letters_and_digits(name: str) -> str:
    return re.sub(r"[\W_]", "", name).upper()
