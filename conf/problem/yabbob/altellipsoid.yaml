_target_: lowbudget.problems.yabbob.Yabbob
about:
  summary: Ellipsoid with its axes reversed, unbounded
  seconds: 2.0e-5
function: altellipsoid
dim: 10
rotated: true
instance: null # seed + 1
