_target_: lowbudget.problems.curves.trainings.Training
about:
  summary: Matrix factorization, over 50 epochs (5 variables)
  seconds: 7.0e-3
task: factors_digits
instance: null # seed + 1
