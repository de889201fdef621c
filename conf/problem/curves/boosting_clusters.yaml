_target_: lowbudget.problems.curves.trainings.Training
about:
  summary: Gradient boosting, over 27 trees (6 variables)
  seconds: 7.0e-3
task: boosting_clusters
instance: null # seed + 1
