"""Runs simulated studies of 500 and 5,000 recordings, and prints how time and memory grow."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil
import yaml

from shaftwise.studies.bundle import WORKFLOW

COMMAND = [sys.executable, "-m", "shaftwise", "run", "study.yaml", "--quiet", "all"]


def timed(folder: str, *options: str) -> tuple[float, float]:
    """A run's seconds, and the most memory that any of its feature jobs held, in MB."""
    start, peak = time.perf_counter(), 0
    with subprocess.Popen(
        [*COMMAND, *options], cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    ) as run:
        while run.poll() is None:
            time.sleep(0.1)
            try:
                for job in psutil.Process(run.pid).children(recursive=True):
                    if "extract" in job.cmdline():
                        peak = max(peak, job.memory_info().rss)
            except psutil.Error:
                continue  # The job ended while it was being looked at.
    if run.returncode:
        sys.exit(f"The study in {folder} failed.")
    return time.perf_counter() - start, peak / 1e6


def main() -> None:
    print("| Recordings | Dry run, s | Run, s | Feature job, MB |\n|--:|--:|--:|--:|")
    for recordings in (500, 5000):
        study = {
            "simulation": {
                "gear": "intermediate_64T",
                "levels": {"healthy": 0, "chipped": 5},
                "speeds": [1000, 1200],
                "loads": [15],
                "records": recordings // 4,
            },
            "machine": str(WORKFLOW / "config" / "machines" / "gear_rig.yaml"),
        }
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "study.yaml").write_text(yaml.safe_dump(study))
            dry, _ = timed(folder, "--dry-run")
            seconds, megabytes = timed(folder)
        print(f"| {recordings:,} | {dry:.1f} | {seconds:.0f} | {megabytes:.0f} |", flush=True)


if __name__ == "__main__":
    main()
