_target_: lowbudget.problems.bbob.Bbob
about:
  summary: Katsuura
  seconds: 1.0e-5
function: 23
dim: 10
instance: null # seed + 1
