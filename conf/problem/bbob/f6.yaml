_target_: lowbudget.problems.bbob.Bbob
about:
  summary: Attractive sector
function: 6
dim: 10
instance: null # seed + 1
