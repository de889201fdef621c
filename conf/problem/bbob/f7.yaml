_target_: lowbudget.problems.bbob.Bbob
about:
  summary: Step ellipsoid
  seconds: 1.0e-5
function: 7
dim: 10
instance: null # seed + 1
