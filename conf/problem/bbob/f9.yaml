_target_: lowbudget.problems.bbob.Bbob
about:
  summary: Rotated Rosenbrock
  seconds: 1.0e-5
function: 9
dim: 10
instance: null # seed + 1
