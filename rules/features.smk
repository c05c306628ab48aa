"""From recordings, or a ready table, to features.parquet and diagnoses.parquet."""


def studies_where(condition):
    return "|".join(name for name, plan in plans.items() if condition(plan)) or "(?!)"


def sources(w):
    plan, batch = plans[w.study], w.get("batch", "table")
    if plan.simulated:
        return f"{STUDY}/recordings/{batch}".format(**w)
    return f"{STUDY}/work/downloads/{batch}.sha256".format(**w) if plan.downloads(batch) else []


def of_every_batch(pattern):
    return lambda w: expand(pattern, study=w.study, batch=plans[w.study].batches)


rule extract:
    input:
        lambda w: plans[w.study].extract_job(w.batch),
        sources,
    output:
        windows=f"{STUDY}/work/windows/{{batch}}.parquet",
        facts=f"{STUDY}/work/facts/{{batch}}.parquet",
        diagnoses=f"{STUDY}/work/diagnoses/{{batch}}.parquet",
    log:
        f"{STUDY}/logs/extract-{{batch}}.log",
    group:
        "measure"
    priority: MEASURING
    resources:
        **needs.of_batch(plans),
    shell:
        STEP


rule gather:
    input:
        lambda w: plans[w.study].gather_job(),
        of_every_batch(rules.extract.output.windows),
        of_every_batch(rules.extract.output.facts),
    output:
        features=f"{STUDY}/features.parquet",
        recordings=f"{STUDY}/recordings.parquet",
    wildcard_constraints:
        study=studies_where(lambda plan: plan.rows),
    log:
        f"{STUDY}/logs/gather.log",
    localrule: True
    priority: GATEWAYS
    resources:
        **needs.of_tables(),
    shell:
        STEP


rule table:
    input:
        lambda w: plans[w.study].table_job(),
        sources,
    output:
        f"{STUDY}/features.parquet",
    wildcard_constraints:
        study=studies_where(lambda plan: not plan.rows),
    log:
        f"{STUDY}/logs/table.log",
    localrule: True
    priority: GATEWAYS
    resources:
        **needs.small(),
    shell:
        STEP


rule verdicts:
    input:
        lambda w: plans[w.study].verdicts_job(),
        rules.gather.output.recordings,
        of_every_batch(rules.extract.output.diagnoses),
    output:
        f"{STUDY}/diagnoses.parquet",
        f"{STUDY}/trend.parquet",
    log:
        f"{STUDY}/logs/verdicts.log",
    localrule: True
    resources:
        **needs.of_tables(),
    shell:
        STEP
