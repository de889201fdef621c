_target_: lowbudget.problems.bbob.Bbob
about:
  summary: Schwefel
  seconds: 1.0e-5
function: 20
dim: 10
instance: null # seed + 1
