_target_: lowbudget.problems.bbob.Bbob
about:
  summary: Lunacek's bi-Rastrigin
  seconds: 1.0e-5
function: 24
dim: 10
instance: null # seed + 1
