defaults:
  - _self_
  - optimizer: scout
  - problem: bbob/f1
  - budget: 10d
  - seed: null
  - wandb: offline
  - experiment: null

seed: 0 # a whole number, or a preset of seed/
store: outputs # the folder of results
workers: null # processes on this machine; null means its cores, or one on your own problem
parallel: 1 # evaluations in flight in one run
timeout: null # seconds for one run
max_errors: 10 # after so many failures in a row, find out whether the function works at all; null lifts that
force: false # run again what the store already has
reuse: false # keep paid evaluations although the function's code has changed
dry_run: false # stop after the plan
exclude: [] # runs to leave out, as in [{optimizer: [ax, bo], dim: [20, 40]}]

hydra:
  job:
    name: lowbudget
  sweep:
    dir: ${store}/cluster
