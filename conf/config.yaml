defaults:
  - _self_
  - optimizer: scout
  - problem: bbob/f1
  - budget: 10d
  - seed: null
  - wandb: offline
  - experiment: null

seed: 0 # a whole number, or a preset: `paper` is 0 to 14, and `paper_gym` 0 to 9
store: outputs # the folder of results
workers: null # the processes on this machine; by default one for each core, or one on your own problem
parallel: 1 # the evaluations that one run makes at a time; on a benchmark, rounds of that size
timeout: null # the time after which a run is ended, as 90, 10m or 2h; it keeps its evaluations
max_errors: 10 # after so many failures in a row, find out whether the function works at all; `null` turns that off
force: false # run again what the store already has
reuse: false # keep paid evaluations although the function's code has changed
dry_run: false # say what would be run, and stop
exclude: [] # runs to leave out, as in `[{optimizer: [ax, bo], dim: [20, 40]}]`

hydra:
  job:
    name: lowbudget
  sweep:
    dir: ${store}/cluster
