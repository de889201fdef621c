_target_: lowbudget.problems.bbob.Bbob
about:
  summary: Griewank-Rosenbrock
function: 19
dim: 10
instance: null # seed + 1
