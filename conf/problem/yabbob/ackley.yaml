_target_: lowbudget.problems.yabbob.Yabbob
about:
  summary: Ackley, unbounded
  seconds: 2.0e-5
function: ackley
dim: 10
rotated: true
instance: null # seed + 1
