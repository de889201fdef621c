_target_: lowbudget.problems.hpo.models.Learner
about:
  summary: Gradient boosting with its pruning, trained by scikit-learn (9 variables)
  seconds: 6.0e-3
task: boosting_friedman
instance: null # seed + 1
