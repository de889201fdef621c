_target_: lowbudget.problems.yabbob.Yabbob
about:
  summary: A V-shaped valley, unbounded
  seconds: 2.0e-5
function: doublelinearslope
dim: 10
rotated: true
instance: null # seed + 1
