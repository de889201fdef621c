_target_: lowbudget.problems.bbob.Bbob
about:
  summary: Ellipsoid
function: 10
dim: 10
instance: null # seed + 1
