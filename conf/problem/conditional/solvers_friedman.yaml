_target_: lowbudget.problems.conditional.models.ModelChoice
about:
  summary: A choice among a network's solvers, trained by scikit-learn (10 variables)
  seconds: 4.0e-3
task: solvers_friedman
instance: null # seed + 1
