_target_: lowbudget.problems.bbob.Bbob
about:
  summary: Sphere
function: 1
dim: 10
instance: null # seed + 1
