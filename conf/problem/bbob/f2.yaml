_target_: lowbudget.problems.bbob.Bbob
about:
  summary: Separable ellipsoid
  seconds: 1.0e-5
function: 2
dim: 10
instance: null # seed + 1
