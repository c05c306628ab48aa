"""Prints each study's measured score beside its target, from a results folder, as Markdown."""

import argparse
from pathlib import Path

import shaftwise as sw

# Study, model, split, step and goal. The studies themselves hold the published figures.
TARGETS = [
    ("planetary", "reltanh_sae", "paper", 0.94, 0.9563),
    ("planetary", "default", "paper", 0.985, 0.99),
    ("planetary", "default", "load", None, None),
    ("cwru", "reltanh_sae", "paper", 0.9615, None),
    ("cwru", "default", "paper", None, None),
    ("cwru", "default", "load", 0.97, 0.995),
    ("cwru_by_bearing", "default", "part", 0.93, 0.97),
    ("phm2009_levels", "default", "paper", 0.99, 1),
    ("phm2009_levels", "default", "speed", 0.95, 1),
    ("phm2009_levels", "default", "load", None, None),
    ("phm2009_levels", "lm_momentum", "paper", None, None),
    ("phm2009_cases", "default", "speed", 0.75, 0.9),
    ("gear_rig", "lm_momentum", "paper", None, None),
    ("gear_rig", "default", "paper", None, None),
    ("gear_rig", "default", "speed", None, None),
    ("iris", "lm_momentum", "paper", None, None),
    ("iris", "default", "paper", None, None),
]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", nargs="?", type=Path, default=Path("results"))
    folder = parser.parse_args().results
    print("| Study | Model | Split | Measured | Interval | Forest | Published | Step | Goal |")
    print("|---|---|---|--:|--:|--:|--:|--:|--:|")
    for name, model, split, step, goal in TARGETS:
        if not (folder / name / "provenance.json").is_file():
            print(f"| `{name}` | `{model}` | {split} | not run | | | | | |")
            continue
        results = sw.StudyResults(folder / name)
        study = results.study
        scores = results.summary.filter(split=split, condition="all", metric=study.metric)
        value, low, high = scores.filter(model=model)["value", "low", "high"].row(0)
        published = [p.value for p in study.published if (p.model, p.split) == (model, split)]
        cells = [
            f"`{name}`" + (" (simulated)" if study.simulated else ""),
            f"`{model}`",
            f"{split}, {study.metric}",
            f"**{value:.4f}**" + (" (short)" if step and value < step else ""),
            f"{low:.3f}-{high:.3f}",
            *(f"{forest:.4f}" for forest in scores.filter(model="forest")["value"]),
            ", ".join(f"{figure:g}" for figure in published),
            *(f"{target:g}" if target else "" for target in (step, goal)),
        ]
        print(f"| {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
