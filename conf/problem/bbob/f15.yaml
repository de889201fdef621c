_target_: lowbudget.problems.bbob.Bbob
about:
  summary: Rastrigin
  seconds: 1.0e-5
function: 15
dim: 10
instance: null # seed + 1
