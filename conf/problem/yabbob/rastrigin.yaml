_target_: lowbudget.problems.yabbob.Yabbob
about:
  summary: Rastrigin, unbounded
  seconds: 2.0e-5
function: rastrigin
dim: 10
rotated: true
instance: null # seed + 1
