_target_: lowbudget.problems.bbob.Bbob
about:
  summary: Sphere
  seconds: 1.0e-5
function: 1
dim: 10
instance: null # seed + 1
