_target_: lowbudget.problems.hpo.models.Learner
about:
  summary: Principal components and nearest neighbours, trained by scikit-learn (5 variables)
  seconds: 3.0e-3
task: neighbours_digits
instance: null # seed + 1
