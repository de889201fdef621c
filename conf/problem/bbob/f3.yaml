_target_: lowbudget.problems.bbob.Bbob
about:
  summary: Separable Rastrigin
  seconds: 1.0e-5
function: 3
dim: 10
instance: null # seed + 1
