_target_: lowbudget.optimizers.nevergrad.Nevergrad
about:
  summary: "Three CMA-ES runs; the best goes on after 10% of the budget"
  family: portfolio
  start: The centre; sigma 0.5 in a box (0.25 from 18-D), 1 without one
  paper: MultiCMA
  reference: Rapin and Teytaud 2018, Nevergrad
  seconds: 9.0e-4
algorithm: MultiCMA
