_target_: lowbudget.problems.curves.trainings.Training
about:
  summary: Kernel ridge regression, over 20 portions of data (5 variables)
  seconds: 7.0e-3
task: kernel_digits
instance: null # seed + 1
