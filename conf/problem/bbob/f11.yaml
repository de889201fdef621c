_target_: lowbudget.problems.bbob.Bbob
about:
  summary: Discus
  seconds: 1.0e-5
function: 11
dim: 10
instance: null # seed + 1
