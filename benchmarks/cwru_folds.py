"""Writes the folds of the study cwru_by_bearing, by the protocol of Vieira et al. (2025).

    python benchmarks/cwru_folds.py > config/studies/cwru_by_bearing_folds.csv

With ``--tuning`` it writes the protocol's three tuning folds instead.
"""

import sys
from itertools import count, product

from sklearn.model_selection import GroupShuffleSplit

ENDS = ("drive_end", "fan_end")
# In the order of the authors' names: ball, inner, outer.
GROUPS = list(product(ENDS, ("rolling_element", "inner_race", "outer_race")))
SIZES = ("7", "14", "21")
TUNING = [
    ("14", "7", "14", "21", "14", "7"),
    ("21", "21", "7", "14", "21", "21"),
    ("7", "14", "21", "7", "7", "14"),
]


def held_out_sizes(seed: int) -> tuple[str, ...]:
    """One size of each end and fault. A draw that equals a tuning fold is repeated."""
    for attempt in count():
        sizes = []
        for index, (end, fault) in enumerate(GROUPS):
            state = seed + 100 * attempt + 1000 * index
            splitter = GroupShuffleSplit(n_splits=1, test_size=1 / 3, random_state=state)
            _, test = next(splitter.split(SIZES, groups=[f"{end}_{fault}_{s}" for s in SIZES]))
            sizes.append(SIZES[test[0]])
        if tuple(sizes) not in TUNING:
            return tuple(sizes)


def folds_csv(*, tuning: bool = False) -> str:
    """Each side of a fold has its own specimens, and healthy signals from its own sensor only."""
    draws = enumerate(TUNING, 1) if tuning else ((s, held_out_sizes(s)) for s in range(4, 54))
    lines = ["fold,role,fault_end,fault,level,sensor"]
    for (number, sizes), side in product(draws, ENDS):
        for (end, fault), size in zip(GROUPS, sizes, strict=True):
            others = "|".join(other for other in SIZES if other != size)
            for role, levels in ("train", others), ("test", size):
                both_sensors = (end == side) == (role == "test")
                sensor = "" if both_sensors else end
                lines.append(f"{number} {side},{role},{end},{fault},{levels},{sensor}")
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    sys.stdout.write(folds_csv(tuning="--tuning" in sys.argv))
