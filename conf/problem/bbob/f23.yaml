_target_: lowbudget.problems.bbob.Bbob
about:
  summary: Katsuura
function: 23
dim: 10
instance: null # seed + 1
