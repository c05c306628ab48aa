"""From a split's settings to folds. In a strict split, windows follow their recording."""

from collections.abc import Iterator

import numpy as np
import polars as pl
from numpy.typing import NDArray

from shaftwise.errors import ShaftwiseError
from shaftwise.evaluation.table import Fold, LabelledTable
from shaftwise.models.labels import natural
from shaftwise.studies.listed_folds import read_listed_folds
from shaftwise.studies.splits import (
    STRICT_COLUMNS,
    FixedSplit,
    GroupSplit,
    ListedSplit,
    RandomSplit,
    Split,
)

Mask = NDArray[np.bool_]
Division = tuple[str, Mask, Mask]


def usable_splits(data: LabelledTable, given: dict[str, Split] | None) -> dict[str, Split]:
    """The study's splits, checked; if it gives none, every strict one that the data allows."""
    if given is not None:
        for name, split in given.items():
            if not make_folds(data, name, split.model_copy(update={"seeds": 1}), seeds=1):
                raise ShaftwiseError(
                    f'split "{name}" leaves no fold that trains on two classes and tests one of '
                    "them. Add recordings, or drop this split."
                )
        return given
    allowed: dict[str, Split] = {}
    for column in STRICT_COLUMNS:
        if not data.column(column).has_nulls():
            split = GroupSplit(kind="hold_out", column=column)
            tested = [data.membership[f.test] for f in make_folds(data, column, split, seeds=1)]
            if tested and (column == "recording" or np.vstack(tested).any(axis=0).all()):
                allowed[column] = split
    return allowed


def make_folds(data: LabelledTable, name: str, split: Split, *, seeds: int) -> list[Fold]:
    """Every fold of a split, for each seed.

    A class that a fold doesn't train on is left out of its test set, and a fold with under two
    classes to train on, or nothing to test, is dropped. Raises if train and test windows overlap.
    """
    try:
        usable = ~data.selected(split.exclude)
        folds = []
        for seed in range(split.seeds or seeds):
            for fold_name, train, test in _divide(data, split, usable, seed):
                train, test = train & usable, test & usable
                learned = data.membership[train].any(axis=0)
                test &= ~data.membership[:, ~learned].any(axis=1)
                if len(np.unique(data.codes("label")[train])) > 1 and test.any():
                    folds.append(Fold(fold_name, seed, np.flatnonzero(train), np.flatnonzero(test)))
                    _refuse_overlap(data, folds[-1])
    except ShaftwiseError as error:
        raise ShaftwiseError(f'split "{name}": {error}') from None
    return folds


def _divide(data: LabelledTable, split: Split, usable: Mask, seed: int) -> Iterator[Division]:
    match split:
        case RandomSplit():
            rows = np.random.default_rng(seed).permutation(np.flatnonzero(usable))
            size = split.train or len(rows) - (split.test or 0)
            if not 0 < size < len(rows):
                raise ShaftwiseError(f"there are only {len(rows)} windows. Ask for fewer.")
            train = np.zeros_like(usable)
            train[rows[:size]] = True
            yield "all", train, ~train
        case FixedSplit():
            train = data.selected(split.train)
            for name, rows_within in _combinations(data, split.within, usable):
                yield name, rows_within & train, rows_within & ~train
        case GroupSplit(kind="train_on_one"):
            for name, group in _combinations(data, [split.column], usable):
                yield name, group, ~group
        case GroupSplit():
            for name, group in _held_out(data, split, usable, seed):
                yield name, ~group, group
        case ListedSplit():
            for name, (train_on, test_on) in read_listed_folds(split.folds).items():
                yield name, data.selected(train_on), data.selected(test_on)


def _combinations(
    data: LabelledTable, columns: list[str], usable: Mask
) -> Iterator[tuple[str, Mask]]:
    """The rows of each combination of values in the columns, named such as "speed=30, load=2"."""
    if not columns:
        yield "all", usable
        return
    named = pl.DataFrame([_complete(data, column, usable) for column in columns])
    names = named.select(
        pl.concat_str([pl.lit(f"{column}=") + named[column] for column in columns], separator=", ")
    ).to_series()
    for name in sorted(names.filter(usable).unique(), key=natural):
        yield name, names.eq_missing(name).to_numpy()


def _complete(data: LabelledTable, name: str, usable: Mask) -> pl.Series:
    column = data.column(name)
    if (blank := column.is_null().to_numpy() & usable).any():
        recording = data.frame["recording"][int(blank.argmax())]
        raise ShaftwiseError(f'{recording} has no "{name}". Fill it in, or drop this split.')
    return column


def _held_out(
    data: LabelledTable, split: GroupSplit, usable: Mask, seed: int
) -> Iterator[tuple[str, Mask]]:
    _complete(data, split.column, usable)
    groups = data.groups if split.column == "recording" else data.codes(split.column)
    names, first = np.unique(groups[usable], return_index=True)
    if split.column != "recording" and len(names) <= split.folds:
        yield from _combinations(data, [split.column], usable)
        return
    # Shuffled groups are dealt out in order of label, which spreads each class over the folds.
    labels = data.codes("label")[usable][first]
    order = np.lexsort((np.random.default_rng(seed).random(len(names)), labels))
    for fold in range(min(split.folds, len(names))):
        yield str(fold + 1), np.isin(groups, names[order[fold :: split.folds]])


def _refuse_overlap(data: LabelledTable, fold: Fold) -> None:
    """Raise if a test window shares an instant of a recording with a training window."""
    starts, ends = data.spans
    order = fold.train[np.argsort(starts[fold.train])]
    reach = np.concatenate([[-np.inf], np.maximum.accumulate(ends[order])])
    overlaps = reach[np.searchsorted(starts[order], ends[fold.test])] > starts[fold.test]
    if overlaps.any():
        shared = data.groups == data.groups[fold.test[overlaps.argmax()]]
        names = data.frame["recording"].filter(shared).unique(maintain_order=True)
        raise ShaftwiseError(
            f"training and test windows overlap in {' and its copy '.join(names[:2])}, so the "
            "score would be too high. Hold out whole recordings, and list no copies."
        )
