_target_: lowbudget.problems.yabbob.Yabbob
about:
  summary: Griewank, unbounded
  seconds: 2.0e-5
function: griewank
dim: 10
rotated: true
instance: null # seed + 1
