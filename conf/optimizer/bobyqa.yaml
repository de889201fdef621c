_target_: lowbudget.optimizers.nlopt.Bobyqa
about:
  summary: "Powell's trust region on quadratic models, with bounds"
  family: local
  start: The centre; radius 2 in a box, 1 without one
  paper: null
  reference: Powell 2009
  seconds: 5.0e-5
step: null # The first radius: 2 in a box, which is [-5, 5], and 1 without one.
