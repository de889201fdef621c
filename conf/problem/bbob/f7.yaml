_target_: lowbudget.problems.bbob.Bbob
about:
  summary: Step ellipsoid
function: 7
dim: 10
instance: null # seed + 1
