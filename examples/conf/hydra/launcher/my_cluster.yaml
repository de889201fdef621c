defaults:
  - submitit_slurm

partition: debug
account: null
timeout_min: 120 # for one task; runs are packed to fill about 40% of it
cpus_per_task: 1 # a task runs this many workers
mem_gb: 4
array_parallelism: 200 # tasks at a time
max_num_timeout: 3 # how often a task that runs out of time is requeued
setup: [] # shell lines that come before a task, such as "module load gcc"
