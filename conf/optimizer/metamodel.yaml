_target_: lowbudget.optimizers.nevergrad.Nevergrad
about:
  summary: "CMA-ES that also tries the optimum of a quadratic model"
  family: evolution strategy
  start: The centre; sigma 0.5 in a box (0.25 from 18-D), 1 without one
  paper: MetaModel
  reference: Rapin and Teytaud 2018, Nevergrad
  seconds: 8.0e-4
algorithm: MetaModel
