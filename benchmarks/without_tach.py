"""Compares mesh amplitudes found without a tach with the tach's, on the PHM 2009 recordings.

Usage: python benchmarks/without_tach.py FOLDER_OF_ZIP_FILES
"""

import sys
from pathlib import Path

import numpy as np

import shaftwise as sw


def main() -> None:
    errors, refused = [], 0
    for path in sorted(Path(sys.argv[1]).glob("*.zip")):
        meshes = [16, 32] if path.name.startswith("spur") else [8, 16]
        nominal_rpm = 60 * int(path.name.split("_")[1].removesuffix("hz"))
        for channel in (1, 2):
            made = sw.read(path, rate=200_000 / 3, channel=channel, tach=3)
            x, rate = made.samples, made.rate
            tach = sw.angle_from_pulses(sw.tach_pulses(made.tach, rate=rate), pulses_per_rev=10)
            try:
                mesh = sw.angle_from_mesh(x, rate=rate, rpm=nominal_rpm, mesh_orders=meshes)
            except sw.ShaftwiseError:
                refused += 1
                continue
            averages = [sw.tsa(x, rate=rate, angle=a, points=256).signal for a in (tach, mesh)]
            by_tach, by_mesh = np.abs(np.fft.rfft(averages))[:, meshes]
            errors.append(np.abs(20 * np.log10(by_mesh / by_tach)))
    print(f"{len(errors)} signals accepted and {refused} refused.")
    print(
        f"Mesh amplitudes differ by {np.median(errors):.2f} dB, and {np.max(errors):.2f} at most."
    )


if __name__ == "__main__":
    main()
