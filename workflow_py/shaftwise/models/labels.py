"""Between the labels of a sheet and the targets of a classifier."""

import re
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from shaftwise.errors import ShaftwiseError, suggestion
from shaftwise.settings import Settings


class Labels(Settings):
    """The classes in order. With ``multi_label``, a label is healthy or faults joined by "+"."""

    classes: list[str] = Field(default_factory=list)
    healthy: str = "healthy"
    multi_label: bool = False

    def parts(self, label: str) -> list[str]:
        """The classes that a label stands for."""
        if not self.multi_label:
            return [label]
        names = (name.strip() for name in label.split("+"))
        return [name for name in names if name and name.casefold() != self.healthy.casefold()]

    def completed(self, labels: list[str]) -> Self:
        """With the classes that occur in ``labels``: in the given order, else healthy first."""
        found = {name for label in labels for name in self.parts(label)}
        for name in sorted(found - set(self.classes)) if self.classes else []:
            raise ShaftwiseError(
                f'the label "{name}" is not among "classes". {suggestion(name, self.classes)}'
            )
        order = self.classes or sorted(
            found, key=lambda name: (name.casefold() != self.healthy.casefold(), natural(name))
        )
        return self.model_copy(update={"classes": [name for name in order if name in found]})

    def require_several(self) -> None:
        """Raise unless there is something to tell apart."""
        if len(self.classes) < 2:
            remedy = 'Remove "multi_label".' if self.multi_label else "Label more recordings."
            raise ShaftwiseError(
                f"a model needs two classes, and there is only {self.classes}. {remedy}"
            )

    def membership(self, labels: list[str]) -> NDArray[np.bool_]:
        """A row for each label and a column for each class."""
        rows = {label: np.isin(self.classes, self.parts(label)) for label in set(labels)}
        return np.array([rows[label] for label in labels]).reshape(-1, len(self.classes))

    def targets(self, labels: list[str]) -> NDArray[Any]:
        return self.membership(labels).astype(np.int64) if self.multi_label else np.array(labels)

    def names(self, targets: NDArray[Any]) -> list[str]:
        """The reverse of ``targets``."""
        if not self.multi_label:
            return [str(label) for label in targets]
        classes = np.array(self.classes)
        return ["+".join(classes[row.astype(bool)]) or self.healthy for row in targets]


def natural(text: str) -> list[float | str]:
    """A sort key that puts "5 mm" before "10 mm"."""
    pieces = re.split(r"(\d+(?:\.\d+)?)", text)
    return [float(piece) if index % 2 else piece for index, piece in enumerate(pieces)]
