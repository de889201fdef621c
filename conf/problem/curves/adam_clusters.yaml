_target_: lowbudget.problems.curves.trainings.Training
about:
  summary: A network with Adam and dropout, over 27 epochs (7 variables)
  seconds: 7.0e-3
task: adam_clusters
instance: null # seed + 1
