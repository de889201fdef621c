_target_: lowbudget.problems.constrained.Constrained
about:
  summary: Different powers, about 9 + 3D/2 constraints
  seconds: 1.0e-4
function: 41
dim: 10 # 2, 3, 5, 10, 20 or 40
instance: null # seed + 1
