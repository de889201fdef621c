_target_: lowbudget.problems.hpo.models.Learner
about:
  summary: Gradient boosting, trained by scikit-learn (6 variables)
  seconds: 1.0e-2
task: boosting_diabetes
instance: null # seed + 1
