_target_: lowbudget.problems.hpo.models.Learner
about:
  summary: An approximate kernel and a ridge classifier, trained by scikit-learn (5 variables)
  seconds: 4.0e-3
task: nystroem_digits
instance: null # seed + 1
