# Needs snakemake-executor-plugin-slurm, and the project and Covary on a file system that the nodes share.
executor: slurm
jobs: 100
latency-wait: 60
# A grouped job would start a process for each rule, so one rule runs all the steps of a report.
config:
  - job_per_report=true
default-resources:
  mem_mb: 1000
  runtime: 15
set-resources:
  clean:
    mem_mb: 8000
    runtime: 30
  levels:
    mem_mb: 2000
  write_up:
    mem_mb: "2000 + 5 * input.size_mb"
    runtime: 60
