"""Runs one job of the workflow: ``python -m shaftwise.command.steps STEP --inputs JOB ...``."""

import argparse
import json
import os
import sys
from pathlib import Path
from pkgutil import resolve_name

from pydantic import validate_call

from shaftwise.errors import ShaftwiseError

_MODULES = {
    "obtain": ["download", "simulate", "sheet"],
    "extract": ["extract"],
    "gather": ["gather"],
    "verdicts": ["verdicts"],
    "table": ["table"],
    "evaluate": ["train", "experiment", "score"],
    "publish": ["provenance", "report", "index"],
}


def main() -> None:
    steps = {step: module for module, names in _MODULES.items() for step in names}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("step", choices=steps)
    parser.add_argument(
        "--inputs", type=Path, nargs="+", help="first the step's arguments, as JSON"
    )
    parser.add_argument("--outputs", type=Path, nargs="+", required=True)
    given = parser.parse_args()
    job, *inputs = given.inputs

    # Snakemake passes a job's threads on to OpenMP and BLAS, but not to these.
    if threads := os.environ.get("OMP_NUM_THREADS"):
        os.environ.update(POLARS_MAX_THREADS=threads, RAYON_NUM_THREADS=threads)
    step = resolve_name(f"{__package__}.{steps[given.step]}:{given.step}")
    try:
        arguments = json.loads(job.read_bytes())["arguments"]
        validate_call(step)(inputs, given.outputs, **arguments)
    except ShaftwiseError as error:
        sys.exit(f"Error: {error}")
    except OSError as error:
        sys.exit(
            f"Error: {given.outputs[0]} could not be made: {error}. Check that the disk has room "
            "and that the folder is writable, then run again: finished work is kept."
        )


if __name__ == "__main__":
    main()
