_target_: lowbudget.optimizers.smac.Smac
about:
  summary: "SMAC's black-box facade: a Gaussian process"
  family: Bayesian
  start: min(8 D, budget / 4) Sobol points; Cauchy without a box
  paper: SMAC
  reference: Lindauer et al. 2022
  note: "The paper ran the hyperparameter facade under this name too; for that, use smac2."
  seconds: 1.0e+0
facade: BlackBoxFacade
retrain_after: 1 # Evaluations for each fit of the model.
