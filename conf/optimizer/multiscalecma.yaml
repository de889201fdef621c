_target_: lowbudget.optimizers.nevergrad.Nevergrad
about:
  summary: "CMA-ES at three scales; the best goes on after a third"
  family: portfolio
  start: As multicma, with sigma times 1, 0.001 and 0.000001
  paper: MultiScaleCMA
  reference: Rapin and Teytaud 2018, Nevergrad
  seconds: 2.0e-3
algorithm: MultiScaleCMA
