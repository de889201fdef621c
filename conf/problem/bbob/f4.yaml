_target_: lowbudget.problems.bbob.Bbob
about:
  summary: Bueche-Rastrigin
function: 4
dim: 10
instance: null # seed + 1
