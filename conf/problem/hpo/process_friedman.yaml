_target_: lowbudget.problems.hpo.models.Learner
about:
  summary: A Gaussian process with ten length scales, trained by scikit-learn (12 variables)
  seconds: 4.0e-3
task: process_friedman
instance: null # seed + 1
