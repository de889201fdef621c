_target_: lowbudget.problems.curves.trainings.Training
about:
  summary: Gradient boosting, over 40 trees (6 variables)
  seconds: 7.0e-3
task: boosting_friedman
instance: null # seed + 1
