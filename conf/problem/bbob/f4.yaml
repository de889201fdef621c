_target_: lowbudget.problems.bbob.Bbob
about:
  summary: Bueche-Rastrigin
  seconds: 1.0e-5
function: 4
dim: 10
instance: null # seed + 1
