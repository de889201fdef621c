_target_: lowbudget.optimizers.optuna.Nsga2
about:
  summary: "Optuna's NSGA-II, a genetic algorithm for several objectives"
  family: differential evolution
  start: 10 uniform points; Cauchy without a box
  paper: null
  reference: Deb et al. 2002
  note: "Optuna's generations of 50 would leave a small budget to random search. These have 10, and the blend crossover, which did best of six settings on pareto/."
  seconds: 1.0e-3
n_init: 10 # The size of each generation.
pruner: null # What stops poor trials early: median, halving or hyperband.
conditions: true # Whether it is told which variables are off.
shares: true # Whether a mixture goes through the transform that Optuna advises.
