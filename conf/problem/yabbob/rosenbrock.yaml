_target_: lowbudget.problems.yabbob.Yabbob
about:
  summary: Rosenbrock, unbounded
  seconds: 2.0e-5
function: rosenbrock
dim: 10
rotated: true
instance: null # seed + 1
