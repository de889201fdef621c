_target_: lowbudget.problems.curves.trainings.Training
about:
  summary: Logistic regression on random features, over 27 epochs (6 variables)
  seconds: 7.0e-3
task: linear_cancer
instance: null # seed + 1
