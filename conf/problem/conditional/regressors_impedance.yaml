_target_: lowbudget.problems.conditional.models.ModelChoice
about:
  summary: A choice among regression models, trained by scikit-learn (19 variables)
  seconds: 4.0e-3
task: regressors_impedance
instance: null # seed + 1
