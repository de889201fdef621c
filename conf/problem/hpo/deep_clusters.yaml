_target_: lowbudget.problems.hpo.models.Learner
about:
  summary: Principal components and two layers with momentum, trained by scikit-learn (12 variables)
  seconds: 9.0e-3
task: deep_clusters
instance: null # seed + 1
