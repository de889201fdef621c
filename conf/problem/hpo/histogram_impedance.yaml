_target_: lowbudget.problems.hpo.models.Learner
about:
  summary: Gradient boosting on histograms, trained by scikit-learn (6 variables)
  seconds: 4.0e-3
task: histogram_impedance
instance: null # seed + 1
