_target_: lowbudget.optimizers.optuna.OptunaTpe
about:
  summary: "optuna with the Hyperband pruner"
  family: Bayesian
  start: 10 uniform points; Cauchy without a box
  paper: null
  reference: Akiba et al. 2019
  seconds: 8.0e-3
n_init: 10 # Points before the first model.
multivariate: true # Whether the variables are modelled together. As in Optuna, several objectives need group for that.
group: false # Whether variables that are on together are modelled together.
pruner: hyperband # What stops poor trials early: median, halving or hyperband.
conditions: true # Whether it is told which variables are off.
shares: true # Whether a mixture goes through the transform that Optuna advises.
