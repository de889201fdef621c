_target_: lowbudget.problems.yabbob.Yabbob
about:
  summary: Ellipsoid, unbounded
  seconds: 2.0e-5
function: ellipsoid
dim: 10
rotated: true
instance: null # seed + 1
