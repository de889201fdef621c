_target_: lowbudget.problems.yabbob.Yabbob
about:
  summary: A bowl with ever finer ripples, unbounded
  seconds: 2.0e-5
function: hm
dim: 10
rotated: true
instance: null # seed + 1
