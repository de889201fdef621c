_target_: lowbudget.problems.curves.trainings.Training
about:
  summary: A network with momentum, over 40 epochs (6 variables)
  seconds: 7.0e-3
task: momentum_impedance
instance: null # seed + 1
