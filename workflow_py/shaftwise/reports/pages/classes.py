"""The order and colour that a study's classes keep on all of its pages."""

from collections.abc import Mapping

from shaftwise.evaluation.results import StudyResults
from shaftwise.models.labels import natural
from shaftwise.reports.blocks import Swatch
from shaftwise.reports.style import MUTED, VERDICT_LOOKS, Look, looks

UNLABELLED = "unlabelled"


def class_looks(results: StudyResults) -> dict[str, Look]:
    """Each label's colour and marker, healthy first. Rows without a label are grey."""
    rows = results.recordings if len(results.recordings) else results.features
    labels = sorted(rows["label"].drop_nulls().unique(), key=natural)
    found = looks([*results.classes, *labels], healthy=results.labels.healthy)
    # Labels that are all verdicts keep the colours that those have in every diagnosis.
    verdicts = {name: "no_fault" if name == results.labels.healthy else name for name in found}
    if set(verdicts.values()) <= set(VERDICT_LOOKS):
        found = {name: VERDICT_LOOKS[verdict] for name, verdict in verdicts.items()}
    found.setdefault(UNLABELLED, Look(MUTED, "o"))
    return found


def swatch(label: str | None, classes: Mapping[str, Look]) -> Swatch:
    """A class's name with its colour, for a table."""
    label = label or UNLABELLED
    return Swatch(label, classes[label].color if label in classes else MUTED)
