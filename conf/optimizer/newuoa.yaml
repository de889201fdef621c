_target_: lowbudget.optimizers.nlopt.Newuoa
about:
  summary: "Powell's trust region on quadratic models, without bounds"
  family: local
  start: The centre; radius 2 in a box, 1 without one
  paper: null
  reference: Powell 2006
  note: "It needs two variables, and is not told the bounds: its points are clipped, so it repeats them when the optimum is on a face."
  seconds: 5.0e-5
step: null # The first radius: 2 in a box, which is [-5, 5], and 1 without one.
