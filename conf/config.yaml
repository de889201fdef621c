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
exclude: [] # runs to leave out, as in `[{optimizer: [ax, bo], dim: [20, 40]}]`
# lowbudget/benchmark/keys.py declares the keys that say how runs are made, such as `workers`.

hydra:
  job:
    name: lowbudget
  sweep:
    dir: ${store}/cluster
