_target_: lowbudget.problems.bbob.Bbob
about:
  summary: Separable Rastrigin
function: 3
dim: 10
instance: null # seed + 1
