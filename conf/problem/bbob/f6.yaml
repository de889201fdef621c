_target_: lowbudget.problems.bbob.Bbob
about:
  summary: Attractive sector
  seconds: 1.0e-5
function: 6
dim: 10
instance: null # seed + 1
