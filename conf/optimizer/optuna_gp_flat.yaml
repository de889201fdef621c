_target_: lowbudget.optimizers.optuna.OptunaGp
about:
  summary: "optuna_gp on all variables, without their conditions"
  family: Bayesian
  start: 10 uniform points; Cauchy without a box
  paper: null
  reference: Akiba et al. 2019
  note: "Told the conditions, as optuna_gp is, Optuna's Gaussian process models only the variables that are always on."
  seconds: 6.0e-2
n_init: 10 # Points before the first model.
pruner: null # What stops poor trials early: median, halving or hyperband.
conditions: false # Whether it is told which variables are off.
shares: true # Whether a mixture goes through the transform that Optuna advises.
