_target_: lowbudget.problems.bbob.Bbob
about:
  summary: Discus
function: 11
dim: 10
instance: null # seed + 1
