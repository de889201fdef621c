_target_: lowbudget.problems.bbob.Bbob
about:
  summary: Separable ellipsoid
function: 2
dim: 10
instance: null # seed + 1
