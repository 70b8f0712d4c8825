executor: slurm
jobs: 100
# Each retry doubles the job's memory and time.
retries: 2
latency-wait: 60
