_target_: lowbudget.problems.bbob.Bbob
about:
  summary: Rosenbrock
function: 8
dim: 10
instance: null # seed + 1
