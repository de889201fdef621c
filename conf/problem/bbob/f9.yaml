_target_: lowbudget.problems.bbob.Bbob
about:
  summary: Rotated Rosenbrock
function: 9
dim: 10
instance: null # seed + 1
