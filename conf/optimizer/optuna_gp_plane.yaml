_target_: lowbudget.optimizers.optuna.OptunaGp
about:
  summary: "optuna_gp in the coordinates that a mixture's sum leaves"
  family: Bayesian
  start: 10 uniform points; Cauchy without a box
  paper: null
  reference: Akiba et al. 2019
  seconds: 6.0e-2
n_init: 10 # Points before the first model.
pruner: null # What stops poor trials early: median, halving or hyperband.
conditions: true # Whether it is told which variables are off.
shares: false # Whether a mixture goes through the transform that Optuna advises.
