"""``shaftwise run``: the workflow, from any folder."""

import json
import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from shaftwise.studies.bundle import WORKFLOW


def run(
    study: Annotated[
        str, typer.Argument(help="A study file, a folder with a study.yaml, or a built-in name.")
    ],
    context: typer.Context,
) -> None:
    """Run a study, and write its reports and models under ./results.

    Options after STUDY go to Snakemake, such as --cores 4, --dry-run, --profile slurm or
    --config offline=true results=FOLDER. All cores are used unless you say otherwise.
    """
    options = list(context.args)
    if "--profile" in options[:-1]:
        at = options.index("--profile") + 1
        if not Path(options[at]).exists() and Path(options[at]).name == "slurm":
            options[at] = str(WORKFLOW / "profiles" / "slurm")
    elif not any(option.startswith(("--profile", "--executor")) for option in options):
        dry = {"-n", "--dry-run", "--dryrun"} & set(options)
        options = [
            *([] if dry else ["--quiet", "rules", "host", "reason"]),
            "--cores",
            "all",
            *options,
        ]
    # Snakemake keeps only the last --config, so the study must join the user's.
    configs = [at for at, option in enumerate(options) if option in ("--config", "-C")]
    chosen = f"studies={json.dumps([study], ensure_ascii=False)}"
    if configs:
        options.insert(configs[-1] + 1, chosen)
    else:
        options += ["--config", chosen]
    snakemake = [
        sys.executable,
        "-P",
        "-m",
        "snakemake",
        "--snakefile",
        str(WORKFLOW / "Snakefile"),
    ]
    os.execv(sys.executable, [*snakemake, *options])
