_target_: lowbudget.problems.hpo.models.Learner
about:
  summary: A support vector classifier, trained by scikit-learn (5 variables)
  seconds: 1.0e-2
task: svc_digits
instance: null # seed + 1
