_target_: lowbudget.problems.bbob.Bbob
about:
  summary: Different powers
  seconds: 1.0e-5
function: 14
dim: 10
instance: null # seed + 1
