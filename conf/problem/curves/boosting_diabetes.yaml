_target_: lowbudget.problems.curves.trainings.Training
about:
  summary: Gradient boosting, over 32 trees (6 variables)
  seconds: 7.0e-3
task: boosting_diabetes
instance: null # seed + 1
