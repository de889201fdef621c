_target_: lowbudget.problems.conditional.models.ModelChoice
about:
  summary: A choice among classifiers, trained by scikit-learn (13 variables)
  seconds: 4.0e-3
task: classifiers_digits
instance: null # seed + 1
