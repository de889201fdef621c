_target_: lowbudget.problems.bbob.Bbob
about:
  summary: Griewank-Rosenbrock
  seconds: 1.0e-5
function: 19
dim: 10
instance: null # seed + 1
