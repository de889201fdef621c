_target_: lowbudget.problems.curves.trainings.Training
about:
  summary: A network with Adam and dropout, over 30 epochs (7 variables)
  seconds: 7.0e-3
task: adam_friedman
instance: null # seed + 1
