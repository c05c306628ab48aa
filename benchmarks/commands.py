"""Times whole commands, start-up included, beside a plain script that does the least of it."""

import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
from scipy.io import wavfile

RATE = 51_200
STUDY = """
recordings: {sheet: sheet.csv}
window: {seconds: 0.5}
models: {default: {steps: [LMClassifier]}}
"""
READ = "import sys, scipy.io.wavfile as w; x = w.read(sys.argv[1])[1]"
PLAIN = {
    "--help": "import typer",
    "inspect": f"{READ}; print(x.std(), x.min(), x.max())",
    "diagnose": f"{READ}; import scipy.signal as s; s.periodogram(abs(s.hilbert(x)))",
    "predict": f"{READ}; import sklearn.neural_network, scipy.signal as s; "
    "abs(s.hilbert(x.reshape(-1, 25600))); s.periodogram(x.reshape(-1, 25600))",
}


def best_of(repeats: int, *arguments: str) -> tuple[float, float]:
    """The least seconds that Python took on these arguments, and its peak memory in MB."""
    found = []
    for _ in range(repeats):
        start = time.perf_counter()
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        _, status, usage = os.wait4(subprocess.Popen([sys.executable, *arguments], **quiet).pid, 0)
        if status:
            sys.exit(f"Failed: python {' '.join(arguments)}")
        found.append((time.perf_counter() - start, usage.ru_maxrss / 1e3))
    return min(found)


def write_recordings() -> None:
    rng = np.random.default_rng(0)
    lengths = {f"{number}.wav": 10 for number in range(4)} | {"hour.wav": 3600}
    for number, (name, seconds) in enumerate(lengths.items()):
        wavfile.write(
            name, RATE, rng.standard_normal(seconds * RATE, np.float32) * (1 + number % 2)
        )


def main() -> None:
    # In a process of its own, since a child's peak memory starts from its parent's.
    with ProcessPoolExecutor(1) as pool:
        pool.submit(write_recordings).result()
    Path("sheet.csv").write_text("file,label\n0.wav,a\n1.wav,b\n2.wav,a\n3.wav,b\n")
    Path("noise.yaml").write_text(STUDY)

    print("| Command | Input | Seconds | Peak MB | Plain script, s | Its MB |")
    print("|---|---|--:|--:|--:|--:|")
    for repeats, what in [(1, "4 recordings of 10 s"), (3, "the same, with nothing to do")]:
        seconds, megabytes = best_of(repeats, "-m", "shaftwise", "run", "noise.yaml")
        print(f"| `run` | {what} | {seconds:.2f} | {megabytes:.0f} | | |", flush=True)
    for what, arguments in {
        "`report` | that study's page": ["report", "study", "folder=results/noise"],
        "`init` | the five recordings": ["init", "."],
    }.items():
        seconds, megabytes = best_of(1, "-m", "shaftwise", *arguments)
        print(f"| {what} | {seconds:.2f} | {megabytes:.0f} | | |", flush=True)
    options = {
        "--help": [],
        "inspect": [],
        "diagnose": ["--rpm", "1480", "--bearing", "6205"],
        "predict": ["results/noise/models/default"],
    }
    for command, own in options.items():
        files = {"0.wav": "10 s at 51.2 kHz", "hour.wav": "an hour at 51.2 kHz"}
        for file, what in ({"": ""} if command == "--help" else files).items():
            repeats = 1 if file == "hour.wav" else 3
            ours = best_of(repeats, "-m", "shaftwise", command, *own, file)
            plain = best_of(repeats, "-c", PLAIN[command], file)
            cells = " | ".join(
                f"{seconds:.2f} | {megabytes:.0f}" for seconds, megabytes in (ours, plain)
            )
            print(f"| `{command}` | {what} | {cells} |", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        main()
