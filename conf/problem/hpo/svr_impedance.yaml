_target_: lowbudget.problems.hpo.models.Learner
about:
  summary: Support vector regression, trained by scikit-learn (4 variables)
  seconds: 4.0e-3
task: svr_impedance
instance: null # seed + 1
