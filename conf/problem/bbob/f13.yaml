_target_: lowbudget.problems.bbob.Bbob
about:
  summary: Sharp ridge
function: 13
dim: 10
instance: null # seed + 1
