_target_: lowbudget.optimizers.nevergrad.Nevergrad
about:
  summary: "DE whose two-point crossover can move variables"
  family: differential evolution
  start: 30 Gaussian points; sigma 1.67 in a box, 1 without one
  paper: RotatedTwoPointsDE
  reference: Rapin and Teytaud 2018, Nevergrad
  seconds: 4.0e-4
algorithm: RotatedTwoPointsDE
