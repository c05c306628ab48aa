"""``shaftwise predict``: a saved model on new recordings."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from shaftwise.command import inputs
from shaftwise.errors import ShaftwiseError

if TYPE_CHECKING:
    from shaftwise.evaluation.applying import Prediction


def predict(
    model: Annotated[Path, typer.Argument(help="Such as results/<study>/models/default.")],
    files: inputs.Files,
    channel: inputs.Channel = None,
    rate: inputs.Rate = None,
    rpm: inputs.Rpm = None,
    tach: inputs.Tach = None,
    bearing: Annotated[
        str | None,
        typer.Option(help="The bearing under the sensor, named as in the training sheet."),
    ] = None,
    as_json: inputs.AsJson = False,
) -> None:
    """Classify recordings with a model that a study saved.

    The channel, tachometer and bearing default to those of the training recordings. A recording
    unlike the training data is "unknown". The exit code is 1 if any recording can't be used.
    """
    from shaftwise.evaluation import applying
    from shaftwise.models.saved import SavedModel

    saved = SavedModel.load(model)
    applying.recipe_of(saved.card)
    options = {"channel": channel, "rate_hz": rate, "rpm": rpm, "tach": tach, "bearing": bearing}
    rows = inputs.rows_of(
        files, saved.card.wiring | {k: v for k, v in options.items() if v is not None}
    )
    outcomes = list(inputs.each_outcome(rows, partial(applying.predict, saved)))
    if as_json:
        inputs.print_json(
            [
                {"file": row.file, "channel": row.channel}
                | ({"error": str(found)} if isinstance(found, ShaftwiseError) else found.to_dict())
                for row, found in outcomes
            ]
        )
    else:
        if saved.card.simulated:
            print("This model was trained on simulated recordings.")
        for row, found in outcomes:
            if not isinstance(found, ShaftwiseError):
                print(f"{row.file}{f', {row.channel}' if row.channel else ''}: {_sentence(found)}")
    raise typer.Exit(int(any(isinstance(found, ShaftwiseError) for _, found in outcomes)))


def _sentence(found: "Prediction") -> str:
    if found.novelty > 1:
        return f"{found.label} (unlike the training data: {found.novelty:.1f} times the limit)"
    ranked = sorted(found.probabilities.items(), key=lambda pair: -pair[1])
    return f"{found.label} ({', '.join(f'{name} {share:.0%}' for name, share in ranked[:4])})"
