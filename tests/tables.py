"""Small feature tables with a known structure."""

import numpy as np
import polars as pl

from shaftwise.evaluation.table import LabelledTable
from shaftwise.models.labels import Labels


def windows_of(recordings, *, windows=4, seed=0, separation=0.0, identity=0.0, hop=1.0):
    """``separation`` moves a feature by label; ``identity`` gives each recording its own offset."""
    rng = np.random.default_rng(seed)
    labels = sorted({recording["label"] for recording in recordings})
    rows = []
    for number, recording in enumerate(recordings):
        offset = identity * rng.normal(size=3)
        offset[0] += separation * labels.index(recording["label"])
        for window in range(windows):
            features = {f"table.{i}": value for i, value in enumerate(offset + rng.normal(size=3))}
            rows.append(
                {
                    "window": len(rows),
                    "recording": f"r{number}",
                    "file": f"r{number}",
                    "fingerprint": f"f{number}",
                }
                | dict.fromkeys(["channel", "part", "speed", "load", "level"])
                | {"start_s": window * hop, "end_s": window * hop + 1}
                | recording
                | features
            )
    return pl.DataFrame(rows).cast({pl.Null: pl.String})


def labelled(recordings, *, multi_label=False, **options):
    return LabelledTable(windows_of(recordings, **options), Labels(multi_label=multi_label))


def rig(labels=("healthy", "worn"), speeds=("10", "20", "30"), repeats=2):
    return [
        {"label": label, "speed": speed, "repeat": str(repeat), "part": f"{label} {repeat}"}
        for label in labels
        for speed in speeds
        for repeat in range(1, repeats + 1)
    ]
