_target_: lowbudget.optimizers.smac.Smac
about:
  summary: "SMAC's hyperparameter facade: a random forest"
  family: Bayesian
  start: min(10 D, budget / 4) Sobol points; Cauchy without a box
  paper: SMAC2
  reference: Lindauer et al. 2022
  note: "The paper ran SMAC 1, which we infer refitted at every step, as this does; SMAC 2's own default is the weaker optimizer.retrain_after=8."
  seconds: 2.0e-1
facade: HyperparameterOptimizationFacade
retrain_after: 1 # Evaluations for each fit of the model.
