"""From a study's results to its pages, and the index of all studies."""


def findings(w):
    plan = plans[w.study]
    patterns = [*rules.score.output] if plan.models else []
    patterns += rules.verdicts.output if plan.study.diagnosis else []
    patterns += rules.sheet.output if plan.simulated else []
    experiments = expand(rules.experiment.output, study=w.study, experiment=plan.experiments)
    return tables(w) + expand(patterns, study=w.study) + experiments


rule provenance:
    input:
        findings,
    output:
        f"{STUDY}/provenance.json",
    params:
        job=lambda w: plans[w.study].provenance_job(),
    log:
        f"{STUDY}/logs/provenance.log",
    localrule: True
    resources:
        **needs.small(),
    shell:
        STEP


rule report:
    input:
        rules.provenance.output,
        findings,
    output:
        report(directory(f"{STUDY}/reports"), htmlindex="index.html", category="{study}"),
    params:
        job=lambda w: plans[w.study].report_job(),
    log:
        f"{STUDY}/logs/report.log",
    threads: 2
    resources:
        **needs.of_tables(),
    shell:
        STEP


rule index:
    input:
        expand(rules.report.output, study=plans),
    output:
        f"{RESULTS}/index.html",
    params:
        job=index_job(RESULTS, plans),
    log:
        f"{RESULTS}/index.log",
    localrule: True
    resources:
        **needs.small(),
    shell:
        STEP
