_target_: lowbudget.problems.curves.trainings.Training
about:
  summary: A network with momentum, over 27 epochs (6 variables)
  seconds: 7.0e-3
task: momentum_digits
instance: null # seed + 1
