_target_: lowbudget.optimizers.optuna.OptunaGp
about:
  summary: "optuna_gp with the median pruner"
  family: Bayesian
  start: 10 uniform points; Cauchy without a box
  paper: null
  reference: Akiba et al. 2019
  note: "Its model learns nothing from stopped trials."
  seconds: 6.0e-2
n_init: 10 # Points before the first model.
pruner: median # What stops poor trials early: median, halving or hyperband.
conditions: true # Whether it is told which variables are off.
shares: true # Whether a mixture goes through the transform that Optuna advises.
