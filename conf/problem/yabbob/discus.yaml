_target_: lowbudget.problems.yabbob.Yabbob
about:
  summary: Discus, unbounded
  seconds: 2.0e-5
function: discus
dim: 10
rotated: true
instance: null # seed + 1
