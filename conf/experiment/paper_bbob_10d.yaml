# @package _global_
# The paper's BBOB study at 10 evaluations a dimension (its Fig. 1)
hydra:
  sweeper:
    params:
      optimizer: >-
        ax, bo, cmafmin2, cobyla, defaultcma, hyperopt, lamcts, ngopt16, optuna, pso, smac, smac2, turbo,
        turbo20
      problem: glob(bbob/*)
      problem.dim: 2,3,5,10,20,40
      budget: 10d
      seed: paper

exclude:
  - {optimizer: [ax, bo, lamcts, smac, smac2], dim: [20, 40]}
