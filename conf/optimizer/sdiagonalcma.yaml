_target_: lowbudget.optimizers.nevergrad.Nevergrad
about:
  summary: "Diagonal CMA-ES with a thousandth of the step size"
  family: evolution strategy
  start: As cma, with sigma times 0.001
  paper: SDiagonalCMA
  reference: Rapin and Teytaud 2018, Nevergrad
  seconds: 3.0e-3
algorithm: SDiagonalCMA
