# snakemake --profile profiles/slurm [--default-resources slurm_account=NAME slurm_partition=NAME]
executor: slurm
jobs: 100
local-cores: 2
retries: 2 # Each retry asks for twice the memory and time.
show-failed-logs: true
latency-wait: 60
slurm-status-command: squeue # sacct needs accounting, without which Snakemake would wait forever.
slurm-init-seconds-before-status-checks: 5
seconds-between-status-checks: 5
group-components:
  measure: 4 # Four batches of recordings share one submission.
