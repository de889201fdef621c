_target_: lowbudget.problems.hpo.models.Learner
about:
  summary: A small neural network, trained by scikit-learn (6 variables)
  seconds: 1.0e-2
task: mlp_digits
instance: null # seed + 1
