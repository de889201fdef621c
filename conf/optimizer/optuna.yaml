_target_: lowbudget.optimizers.optuna.OptunaTpe
about:
  summary: "Optuna's tree-structured Parzen estimator"
  family: Bayesian
  start: 10 uniform points; Cauchy without a box
  paper: optuna
  reference: Akiba et al. 2019
  note: "These are today's defaults; we infer that the paper's Optuna modelled each variable alone, as the weaker optimizer.multivariate=false does."
  seconds: 8.0e-3
n_init: 10 # Points before the first model.
multivariate: true # Whether the variables are modelled together. As in Optuna, several objectives need group for that.
group: false # Whether variables that are on together are modelled together.
pruner: null # What stops poor trials early: median, halving or hyperband.
conditions: true # Whether it is told which variables are off.
shares: true # Whether a mixture goes through the transform that Optuna advises.
