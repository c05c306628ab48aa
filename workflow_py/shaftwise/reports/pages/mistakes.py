"""Which classes and recordings the models got wrong."""

import polars as pl

from shaftwise.evaluation.results import StudyResults
from shaftwise.reports.blocks import Block, Columns, Details, Heading, Paragraph, Plot, folded
from shaftwise.reports.pages.classes import class_looks, swatch
from shaftwise.reports.pages.data import under
from shaftwise.reports.pages.scores import summary_rows
from shaftwise.reports.phrases import capital, count, score
from shaftwise.reports.plots.scores import plot_confusion

_MOST_MATRICES = 4
_MOST_RECORDINGS = 10
_WRONG = pl.col("label") != pl.col("predicted")


def headline_predictions(results: StudyResults, where: dict[str, str]) -> pl.DataFrame:
    """The headline model's predictions on the headline split, under the conditions ``where``."""
    if not results.headline:
        return pl.DataFrame()
    wanted = {"model": results.headline.model, "split": results.headline.split}
    return under(results.predictions, where | wanted)


def commonest_mistake(predictions: pl.DataFrame) -> list[str]:
    """A sentence on the pair of classes most often confused, if there are predictions."""
    if not len(predictions):
        return []
    mistakes = predictions.filter(_WRONG)
    if not len(mistakes):
        return [f"It makes no mistake in {count(len(predictions), 'prediction')} there."]
    pairs = mistakes.group_by("label", "predicted").len().sort(-pl.col("len").cast(int), pl.all())
    label, predicted, number = pairs.row(0)
    share = number / len(predictions.filter(label=label))
    return [
        f"Its commonest mistake there is to take “{label}” for “{predicted}”, "
        f"in {score('accuracy', share)} of that class's predictions."
    ]


def _matrix(results: StudyResults, model: str, split: str) -> Plot:
    rows = results.predictions.filter(model=model, split=split)
    return Plot(
        plot_confusion(rows, classes=list(class_looks(results))),
        f"{count(len(rows), 'prediction')}, over all folds and seeds.",
        title=f"{model}, {split} split",
    )


def confusion(results: StudyResults) -> list[Block]:
    """The headline model's confusion matrix on each split, then the others' on the strictest."""
    if not (headline := results.headline):
        return []
    pairs = summary_rows(results).select("model", "split").rows()
    own = [pair for pair in pairs if pair[0] == headline.model]
    rivals = [pair for pair in pairs if pair[1] == headline.split and pair not in own]
    own_plots, rival_plots = (
        [_matrix(results, *pair) for pair in chosen[:_MOST_MATRICES]] for chosen in (own, rivals)
    )
    blocks: list[Block] = [Heading("Where it goes wrong"), Columns(own_plots)]
    if rivals:
        blocks.append(
            Details(f"Other models on the {headline.split} split", [Columns(rival_plots)])
        )
    return blocks


def misjudged(results: StudyResults, where: dict[str, str] | None = None) -> list[Block]:
    """The recordings, or rows of a feature table, that the headline model got wrong most often."""
    predictions = headline_predictions(results, where or {})
    if not results.headline or not len(predictions):
        return []
    noun = "row" if results.study.table else "recording"
    conditions = [
        c for c in results.conditions if c in predictions.columns and c not in (where or {})
    ]
    judged = predictions.group_by("recording", "channel", "label").agg(
        pl.col(conditions).first().name.prefix("="),
        share=_WRONG.mean(),
        taken_for=pl.col("predicted").filter(_WRONG).mode().sort().first(),
    )
    missed = judged.filter(pl.col("share") > 0).sort(-pl.col("share"), "recording", "channel")
    # Each channel of a recording is judged on its own.
    counted = count(len(judged), "signal" if judged["recording"].is_duplicated().any() else noun)
    scope = f"the {results.headline.model} model on the {results.headline.split} split"
    heading = Heading(f"Misjudged {noun}s", level=3)
    if not len(missed):
        return [heading, Paragraph(f"None of {counted}, for {scope}.")]
    looks, channels = class_looks(results), judged["channel"].n_unique() > 1
    table = [
        {capital(noun): row["recording"]}
        | ({"Channel": row["channel"]} if channels else {})
        | {capital(name): row[f"={name}"] for name in conditions}
        | {
            "True": swatch(row["label"], looks),
            "Taken for": swatch(row["taken_for"], looks),
            "Wrong": row["share"],
        }
        for row in missed.iter_rows(named=True)
    ]
    caption = (
        f"{capital(scope)} gets {(missed['share'] > 0.5).sum():,} of {counted} "
        "mostly wrong. These have any mistake, the worst first."
    )
    return [heading, *folded(table, _MOST_RECORDINGS, caption, formats={"Wrong": ".0%"})]
