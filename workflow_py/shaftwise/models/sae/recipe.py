"""The settings of a stacked autoencoder: the paper's, and a faster and more accurate set."""

from dataclasses import dataclass, replace
from typing import Annotated, Literal

from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt

from shaftwise.settings import Settings

ActivationName = Literal[
    "reltanh", "elu", "softplus", "leaky_relu", "hexpo", "swish", "relu", "tanh"
]
RecipeName = Literal["fast", "paper"]
ThresholdRule = Literal["gradient", "authors"]
Width = Annotated[int, Field(ge=1, le=16_384)]
DEEPEST = 200


@dataclass(frozen=True, kw_only=True)
class Schedule:
    """One stage of training."""

    epochs: int
    learning_rate: float
    momentum: float | None = None
    """That of SGD at a constant rate. None is AdamW, with a rate that rises and then falls."""
    weight_decay: float = 0.0
    noise: float = 0.0
    """The deviation of Gaussian noise added to the inputs."""


@dataclass(frozen=True, kw_only=True)
class Recipe:
    hidden: tuple[int, ...]
    batch_size: int
    pretraining: Schedule
    tuning: Schedule
    whiten: bool


RECIPES: dict[RecipeName, Recipe] = {
    "paper": Recipe(
        hidden=(46, 42, 38, 34, 30, 26, 22, 18, 14, 10, 7),
        batch_size=25,
        pretraining=Schedule(epochs=20, learning_rate=0.005, momentum=0.005),
        tuning=Schedule(epochs=200, learning_rate=0.001, momentum=0.001),
        whiten=False,
    ),
    "fast": Recipe(
        hidden=(96, 48),
        batch_size=64,
        pretraining=Schedule(epochs=3, learning_rate=0.003),
        tuning=Schedule(epochs=60, learning_rate=0.01, weight_decay=0.3, noise=0.25),
        whiten=True,
    ),
}


class Choices(Settings):
    """``SAEClassifier``'s options, checked."""

    activation: ActivationName
    recipe: RecipeName
    hidden: Annotated[tuple[Width, ...], Field(min_length=1, max_length=DEEPEST)] | None
    epochs: PositiveInt | None
    pretrain_epochs: NonNegativeInt | None
    batch_size: PositiveInt | None
    learning_rate: PositiveFloat | None
    threshold_rule: ThresholdRule | None

    @property
    def rule(self) -> ThresholdRule:
        return self.threshold_rule or ("authors" if self.recipe == "paper" else "gradient")

    def resolved(self) -> Recipe:
        """The named recipe, with each option that was given in its place."""
        named = RECIPES[self.recipe]
        pretraining = named.pretraining
        if self.pretrain_epochs is not None:
            pretraining = replace(pretraining, epochs=self.pretrain_epochs)
        return replace(
            named,
            hidden=self.hidden or named.hidden,
            batch_size=self.batch_size or named.batch_size,
            pretraining=pretraining,
            tuning=replace(
                named.tuning,
                epochs=self.epochs or named.tuning.epochs,
                learning_rate=self.learning_rate or named.tuning.learning_rate,
            ),
        )
