_target_: lowbudget.problems.hpo.models.Learner
about:
  summary: A network with Adam's settings, trained by scikit-learn (8 variables)
  seconds: 8.0e-3
task: adam_friedman
instance: null # seed + 1
