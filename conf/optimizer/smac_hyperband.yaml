_target_: lowbudget.optimizers.smac.Smac
about:
  summary: "SMAC's multi-fidelity facade: Hyperband with a random forest"
  family: Bayesian
  start: Uniform points for its first bracket; Cauchy without a box
  paper: null
  reference: Lindauer et al. 2022
  note: "A point that is promoted is trained again from its first step, and pays for all its steps."
  seconds: 2.0e-1
facade: MultiFidelityFacade
retrain_after: 1 # Evaluations for each fit of the model.
