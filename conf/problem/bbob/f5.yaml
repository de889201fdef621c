_target_: lowbudget.problems.bbob.Bbob
about:
  summary: Linear slope
  seconds: 1.0e-5
function: 5
dim: 10
instance: null # seed + 1
