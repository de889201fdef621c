_target_: lowbudget.optimizers.pycma.LqCma
about:
  summary: "CMA-ES with a linear-quadratic surrogate"
  family: evolution strategy
  start: The centre; sigma 2 in a box, 1 without one
  paper: null
  reference: Hansen 2019
  note: "Of the types it has only whole numbers."
  seconds: 1.0e-3
step: null # The first sigma: 2 in a box, which is [-5, 5], and 1 without one.
