_target_: lowbudget.optimizers.hyperopt.Hyperopt
about:
  summary: "Hyperopt's tree-structured Parzen estimator"
  family: Bayesian
  start: 20 uniform points; Cauchy without a box
  paper: hyperopt, HyperOpt
  reference: Bergstra, Yamins and Cox 2013
  note: "The paper's Gym runs went through nevergrad's wrapper; we call hyperopt itself on every problem."
  seconds: 7.0e-3
n_init: 20 # Points before the first model.
