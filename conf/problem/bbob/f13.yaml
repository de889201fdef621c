_target_: lowbudget.problems.bbob.Bbob
about:
  summary: Sharp ridge
  seconds: 1.0e-5
function: 13
dim: 10
instance: null # seed + 1
