_target_: lowbudget.problems.bbob.Bbob
about:
  summary: Rosenbrock
  seconds: 1.0e-5
function: 8
dim: 10
instance: null # seed + 1
