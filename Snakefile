"""Shaftwise: from recordings to reports. `docs/workflow.md` describes the config and the rules."""

import shlex
import sys
import time
from pathlib import Path

from snakemake.utils import min_version

from shaftwise import ShaftwiseError
from shaftwise.command.plan import resources as needs
from shaftwise.command.plan.claims import lock
from shaftwise.command.plan.config import plan_studies
from shaftwise.command.plan.jobs import JobFiles
from shaftwise.command.plan.outcome import announce, explain_failure, index_job

min_version("9.27")


configfile: str(Path(workflow.basedir) / "config" / "config.yaml")


try:
    settings, plans = plan_studies(config)
except (ShaftwiseError, OSError) as error:
    sys.exit(f"Error: {error}")

STARTED = time.time()
RESULTS = settings.results
STUDY = f"{RESULTS}/{{study}}"
index_jobs = JobFiles(Path(RESULTS, ".jobs"))

# Every rule runs the step of its own name, with the arguments in its first input.
STEP = (
    f"{shlex.quote(sys.executable)} -P -m shaftwise.command.steps"
    " {rule} --inputs {input:q} --outputs {output:q}"
    " 2>&1 | tee {log:q} >&2"
)

# Brief jobs that others wait for start first, then the longest. Reports fill the cores at the end.
GATEWAYS, EXPERIMENTS, MEASURING, TRAINING = 4, 3, 2, 1


wildcard_constraints:
    study=r"[\w-]+",
    batch=r"\w+",
    model=r"[\w-]+",
    experiment=r"\w+",


rule all:
    input:
        f"{RESULTS}/index.html",
        # Named here so that any of them is made again if it is deleted.
        expand(f"{STUDY}/{{name}}", study=plans, name=["provenance.json", "reports"]),
        lambda _: [path for study in plans for path in findings(study)],


include: "rules/recordings.smk"
include: "rules/features.smk"
include: "rules/models.smk"
include: "rules/reports.smk"


onstart:
    lock(plan.folder for plan in plans.values())
    for jobs in [index_jobs, *(plan.jobs for plan in plans.values())]:
        jobs.forget_earlier()


onsuccess:
    announce(RESULTS)


onerror:
    explain_failure(RESULTS, since=STARTED)
