_target_: lowbudget.problems.hpo.models.Learner
about:
  summary: A random forest, trained by scikit-learn (6 variables)
  seconds: 9.0e-3
task: forest_digits
instance: null # seed + 1
