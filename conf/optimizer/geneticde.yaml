_target_: lowbudget.optimizers.nevergrad.Nevergrad
about:
  summary: "Rotated two-point DE for 200 evaluations, then two-point DE"
  family: differential evolution
  start: 30 Gaussian points; sigma 1.67 in a box, 1 without one
  paper: GeneticDE
  reference: Rapin and Teytaud 2018, Nevergrad
  seconds: 5.0e-4
algorithm: GeneticDE
