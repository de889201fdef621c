_target_: lowbudget.problems.curves.trainings.Training
about:
  summary: A random forest, over 16 trees (6 variables)
  seconds: 7.0e-3
task: forest_clusters
instance: null # seed + 1
