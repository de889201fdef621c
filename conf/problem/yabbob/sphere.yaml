_target_: lowbudget.problems.yabbob.Yabbob
about:
  summary: Sphere, unbounded
  seconds: 2.0e-5
function: sphere
dim: 10
rotated: true
instance: null # seed + 1
