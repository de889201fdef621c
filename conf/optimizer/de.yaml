_target_: lowbudget.optimizers.nevergrad.Nevergrad
about:
  summary: "Differential evolution"
  family: differential evolution
  start: 30 Gaussian points; sigma 1.67 in a box, 1 without one
  paper: DE
  reference: Storn and Price 1997
  seconds: 4.0e-4
algorithm: DE
