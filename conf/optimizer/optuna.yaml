_target_: lowbudget.optimizers.optuna.OptunaTpe
about:
  summary: "Optuna's tree-structured Parzen estimator"
  family: Bayesian
  start: 10 uniform points; Cauchy without a box
  paper: optuna
  reference: Akiba et al. 2019
  note: "It models each variable alone, which we infer was Optuna's default for the paper; optimizer.multivariate=true is today's."
  seconds: 8.0e-3
n_init: 10 # Points before the first model.
multivariate: false # Whether the variables are modelled together.
