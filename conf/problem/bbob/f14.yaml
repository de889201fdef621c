_target_: lowbudget.problems.bbob.Bbob
about:
  summary: Different powers
function: 14
dim: 10
instance: null # seed + 1
