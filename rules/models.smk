"""From features.parquet to trained models, held-out predictions and scores."""


def tables(study):
    return expand(rules.gather.output[: 2 if plans[study].rows else 1], study=study)


rule train:
    input:
        lambda w: plans[w.study].train_job(w.model),
        lambda w: tables(w.study),
    output:
        predictions=f"{STUDY}/work/predictions/{{model}}.parquet",
        model=directory(f"{STUDY}/models/{{model}}"),
    log:
        f"{STUDY}/logs/train-{{model}}.log",
    threads: needs.training_threads(plans)
    group:
        "learn"
    priority: TRAINING
    resources:
        **needs.of_training(),
    shell:
        STEP


rule experiment:
    input:
        lambda w: plans[w.study].experiment_job(w.experiment),
        f"{STUDY}/features.parquet",
    output:
        directory(f"{STUDY}/experiments/{{experiment}}"),
    log:
        f"{STUDY}/logs/experiment-{{experiment}}.log",
    threads: needs.training_threads(plans)
    priority: EXPERIMENTS
    resources:
        **needs.of_training(),
    shell:
        STEP


rule score:
    input:
        lambda w: plans[w.study].score_job(),
        lambda w: expand(rules.train.output.predictions, study=w.study, model=plans[w.study].models),
        lambda w: tables(w.study),
    output:
        f"{STUDY}/predictions.parquet",
        f"{STUDY}/scores.parquet",
        f"{STUDY}/summary.parquet",
        f"{STUDY}/audit.parquet",
    log:
        f"{STUDY}/logs/score.log",
    group:
        "learn"
    resources:
        **needs.of_tables(),
    shell:
        STEP
