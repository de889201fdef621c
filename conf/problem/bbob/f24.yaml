_target_: lowbudget.problems.bbob.Bbob
about:
  summary: Lunacek's bi-Rastrigin
function: 24
dim: 10
instance: null # seed + 1
