_target_: lowbudget.problems.bbob.Bbob
about:
  summary: Schwefel
function: 20
dim: 10
instance: null # seed + 1
