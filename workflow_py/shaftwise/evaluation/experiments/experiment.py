"""What an experiment is given, and the experiments that a study can name."""

from abc import abstractmethod
from typing import TYPE_CHECKING, Annotated

from pydantic import SerializeAsAny

from shaftwise.settings import Settings, named_settings

if TYPE_CHECKING:
    import polars as pl

    from shaftwise.evaluation.table import Fold, LabelledTable


class Experiment(Settings):
    """A comparison on the folds of one of the study's splits."""

    split: str = "paper"
    seeds: int | None = None
    """In place of the split's own number of seeds."""

    @abstractmethod
    def run(self, data: "LabelledTable", folds: "list[Fold]") -> "dict[str, pl.DataFrame]":
        """The experiment's tables, by name."""


EXPERIMENTS = {
    "activation_comparison": f"{__package__}.activation_comparison:ActivationComparison",
    "lm_comparison": f"{__package__}.lm_comparison:LMComparison",
}


class Experiments(Settings):
    """The ``experiments`` key of a study."""

    experiments: Annotated[dict[str, SerializeAsAny[Experiment]], named_settings(EXPERIMENTS)]
