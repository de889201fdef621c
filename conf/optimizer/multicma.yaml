_target_: lowbudget.optimizers.nevergrad.Nevergrad
about:
  summary: "Three CMA-ES runs; the best goes on after 10% of the budget"
  family: portfolio
  start: Three Gaussian starts, drawn as pso's; sigma as cma
  paper: MultiCMA
  reference: Rapin and Teytaud 2018, Nevergrad
  seconds: 9.0e-4
algorithm: MultiCMA
