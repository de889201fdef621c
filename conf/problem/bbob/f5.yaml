_target_: lowbudget.problems.bbob.Bbob
about:
  summary: Linear slope
function: 5
dim: 10
instance: null # seed + 1
