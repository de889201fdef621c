# python examples/hydra_app/train.py -m --config-name tuning
defaults:
  - config
  - override hydra/sweeper: lowbudget
  - _self_

hydra:
  sweeper:
    budget: 20
    params:
      rate: tag(log, interval(1e-3, 1))
      degree: range(1, 13)
      loss: choice(huber, squared)
