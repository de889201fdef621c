_target_: lowbudget.optimizers.nevergrad.Nevergrad
about:
  summary: "Gaussian process with an upper confidence bound"
  family: Bayesian
  start: sqrt(budget) uniform points; Cauchy without a box
  paper: BO
  reference: Snoek, Larochelle and Adams 2012
  seconds: 3.0e-1
algorithm: BO
