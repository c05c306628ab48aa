"""Getting a study's recordings: downloaded or simulated. A user's own are already there."""


rule download:
    input:
        lambda w: plans[w.study].download_job(w.batch),
    output:
        f"{STUDY}/work/downloads/{{batch}}.sha256",
    log:
        f"{STUDY}/logs/download-{{batch}}.log",
    localrule: True  # Many clusters' compute nodes have no internet.
    retries: 0  # Each file is retried within the job.
    priority: GATEWAYS
    resources:
        **needs.small(),
    shell:
        STEP


rule simulate:
    input:
        lambda w: plans[w.study].simulate_job(w.batch),
    output:
        directory(f"{STUDY}/recordings/{{batch}}"),
    log:
        f"{STUDY}/logs/simulate-{{batch}}.log",
    group:
        "measure"
    priority: MEASURING
    resources:
        **needs.of_batch(plans),
    shell:
        STEP


rule sheet:
    input:
        lambda w: plans[w.study].sheet_job(),
    output:
        f"{STUDY}/recordings/sheet.csv",
    log:
        f"{STUDY}/logs/sheet.log",
    localrule: True
    resources:
        **needs.small(),
    shell:
        STEP
