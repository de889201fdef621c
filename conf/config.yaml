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
workers: null # processes on this machine; null means the cores that it may use
timeout: null # seconds for one run
max_errors: 10 # so many identical exceptions before any valid value end a run; null lifts that
force: false # run again what the store already has
dry_run: false # stop after the plan
exclude: [] # runs to leave out, as in [{optimizer: [ax, bo], dim: [20, 40]}]

hydra:
  job:
    name: lowbudget
  sweep:
    dir: ${store}/cluster
