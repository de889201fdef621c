_target_: lowbudget.problems.bbob.Bbob
about:
  summary: Ellipsoid
  seconds: 1.0e-5
function: 10
dim: 10
instance: null # seed + 1
