"""A model as a study describes it: which features it sees, and its steps."""

import inspect
from fnmatch import fnmatchcase
from typing import Any, get_type_hints

from pydantic import ConfigDict, Field, TypeAdapter, ValidationError, field_validator

import shaftwise
from shaftwise.errors import ShaftwiseError, suggestion
from shaftwise.settings import Settings, problems

STEP_NAMES = (
    "EvidenceClassifier",
    "ForestClassifier",
    "GaussianClassifier",
    "HealthyReference",
    "LMClassifier",
    "SAEClassifier",
    "SignatureClassifier",
    "StandardScaler",
)
"""Only these classes can be named in a study or a saved model."""


class ModelSpec(Settings):
    """``features`` are patterns of column names. Each step is an estimator's name and options."""

    features: list[str] = Field(default_factory=lambda: ["*"], min_length=1)
    steps: list[dict[str, dict[str, Any]]] = Field(min_length=1)

    @field_validator("features", mode="before")
    @classmethod
    def _one_pattern(cls, given: Any) -> Any:
        return [given] if isinstance(given, str) else given

    @field_validator("steps", mode="before")
    @classmethod
    def _named_steps(cls, given: Any) -> Any:
        if not isinstance(given, list):
            given = [given]
        known = {name.lower(): name for name in STEP_NAMES}
        steps = []
        for step in given:
            pairs = list(step.items()) if isinstance(step, dict) else [(step, None)]
            if len(pairs) != 1:
                raise ValueError("a step is one name and its options. Indent the options under it.")
            name, options = pairs[0]
            if str(name).lower() not in known:
                raise ValueError(f'unknown step "{name}". {suggestion(name, STEP_NAMES)}')
            steps.append({known[name.lower()]: options or {}})
        return steps

    def named_steps(self) -> list[tuple[str, dict[str, Any]]]:
        return [pair for step in self.steps for pair in step.items()]

    def columns(self, available: list[str]) -> list[str]:
        """The feature columns that the model sees, in the order of its patterns."""
        chosen: dict[str, None] = {}
        for pattern in self.features:
            found = [name for name in available if name == pattern or fnmatchcase(name, pattern)]
            if not found:
                raise ShaftwiseError(
                    f'No feature matches "{pattern}". {suggestion(pattern, available)}'
                )
            chosen |= dict.fromkeys(found)
        return list(chosen)

    def build(self) -> list[Any]:
        """The unfitted estimators. Raises if an option is unknown or of the wrong type."""
        steps = [_estimator(name, options) for name, options in self.named_steps()]
        if not hasattr(steps[-1], "predict") or not all(
            hasattr(s, "transform") for s in steps[:-1]
        ):
            raise ShaftwiseError("the last step, and only the last, must be a classifier.")
        return steps


def _estimator(name: str, options: dict[str, Any]) -> Any:
    estimator = getattr(shaftwise, name)
    known = list(inspect.signature(estimator).parameters)
    types = get_type_hints(estimator.__init__, include_extras=True)
    checked = {}
    for given, value in options.items():
        option = given.lower()
        if option not in known:
            raise ShaftwiseError(f'{name} has no option "{given}". {suggestion(given, known)}')
        adapter = TypeAdapter(types[option], config=ConfigDict(arbitrary_types_allowed=True))
        try:
            checked[option] = adapter.validate_python(value)
        except ValidationError as error:
            raise ShaftwiseError(problems(error, f"{name}, {option}")[0]) from None
    return estimator(**checked)
