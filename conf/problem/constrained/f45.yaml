_target_: lowbudget.problems.constrained.Constrained
about:
  summary: Separable Rastrigin, 9 constraints
  seconds: 1.0e-4
function: 45
dim: 10 # 2, 3, 5, 10, 20 or 40
instance: null # seed + 1
