_target_: lowbudget.optimizers.nlopt.Cobyla
about:
  summary: "Powell's trust region on linear models, with bounds"
  family: local
  start: The centre; radius 2 in a box, 1 without one
  paper: null
  reference: Powell 1994
  note: "Unlike cobyla, which the paper ran, it is told the bounds, may enlarge its radius again, and restarts from a new point."
  seconds: 5.0e-5
step: null # The first radius: 2 in a box, which is [-5, 5], and 1 without one.
