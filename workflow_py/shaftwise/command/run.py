"""``shaftwise run``: the workflow, from any folder."""

import json
from pathlib import Path
from typing import Annotated

import typer

from shaftwise.studies.bundle import WORKFLOW

_LOOKED_AT = ("--config=", "--profile=", "--executor=")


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
    from snakemake.cli import main

    main(snakemake_options(study, context.args))


def snakemake_options(study: str, given: list[str]) -> list[str]:
    """The user's options, with the workflow, the study and the defaults of a local run.

    >>> snakemake_options("iris", ["-n", "--config=offline=true"])[2:]
    ['--cores', 'all', '-n', '--config', 'studies=["iris"]', 'offline=true']
    """
    options = [
        piece
        for option in given
        for piece in (option.split("=", 1) if option.startswith(_LOOKED_AT) else [option])
    ]
    if "--profile" in options[:-1]:
        at = options.index("--profile") + 1
        if not Path(options[at]).exists() and Path(options[at]).name == "slurm":
            options[at] = str(WORKFLOW / "profiles" / "slurm")
    elif "--executor" not in options:
        dry = {"-n", "--dry-run", "--dryrun"} & set(options)
        quiet = [] if dry else ["--quiet", "rules", "host", "reason"]
        options = [*quiet, "--cores", "all", *options]
    # Snakemake keeps only the last --config, so the study must join the user's.
    configs = [at for at, option in enumerate(options) if option in ("--config", "-C")]
    chosen = f"studies={json.dumps([study], ensure_ascii=False)}"
    if configs:
        options.insert(configs[-1] + 1, chosen)
    else:
        options += ["--config", chosen]
    return ["--snakefile", str(WORKFLOW / "Snakefile"), *options]
