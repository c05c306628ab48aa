"""From a study's results to its pages, and the index of all studies."""


def findings(study):
    plan = plans[study]
    patterns = [*rules.score.output] if plan.models else []
    patterns += rules.verdicts.output if plan.study.diagnosis else []
    patterns += rules.sheet.output if plan.simulated else []
    return [
        *tables(study),
        *expand(patterns, study=study),
        *expand(rules.train.output.model, study=study, model=plan.models),
        *expand(rules.experiment.output, study=study, experiment=plan.experiments),
    ]


rule provenance:
    input:
        lambda w: plans[w.study].provenance_job(),
        lambda w: findings(w.study),
    output:
        f"{STUDY}/provenance.json",
    log:
        f"{STUDY}/logs/provenance.log",
    localrule: True
    resources:
        **needs.small(),
    shell:
        STEP


rule report:
    input:
        lambda w: plans[w.study].report_job(),
        rules.provenance.output,
        lambda w: findings(w.study),
    output:
        report(directory(f"{STUDY}/reports"), htmlindex="index.html", category="{study}"),
    log:
        f"{STUDY}/logs/report.log",
    threads: needs.report_threads(plans)
    resources:
        **needs.of_tables(),
    shell:
        STEP


rule index:
    input:
        index_job(index_jobs, RESULTS, plans),
        expand(rules.report.output, study=plans),
    output:
        f"{RESULTS}/index.html",
    log:
        f"{RESULTS}/index.log",
    localrule: True
    resources:
        **needs.small(),
    shell:
        STEP
