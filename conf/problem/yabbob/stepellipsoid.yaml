_target_: lowbudget.problems.yabbob.Yabbob
about:
  summary: Step ellipsoid, unbounded
  seconds: 2.0e-5
function: stepellipsoid
dim: 10
rotated: true
instance: null # seed + 1
