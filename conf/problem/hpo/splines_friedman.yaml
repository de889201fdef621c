_target_: lowbudget.problems.hpo.models.Learner
about:
  summary: Splines and an elastic net, trained by scikit-learn (5 variables)
  seconds: 3.0e-3
task: splines_friedman
instance: null # seed + 1
