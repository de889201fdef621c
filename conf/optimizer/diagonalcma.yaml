_target_: lowbudget.optimizers.nevergrad.Nevergrad
about:
  summary: "CMA-ES with a diagonal covariance"
  family: evolution strategy
  start: The centre; sigma 0.5 in a box (0.25 from 18-D), 1 without one
  paper: DiagonalCMA
  reference: Ros and Hansen 2008
  seconds: 8.0e-4
algorithm: DiagonalCMA
