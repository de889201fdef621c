_target_: lowbudget.problems.bbob.Bbob
about:
  summary: Rastrigin
function: 15
dim: 10
instance: null # seed + 1
