_target_: lowbudget.problems.hpo.models.Learner
about:
  summary: Logistic regression by stochastic gradients, trained by scikit-learn (7 variables)
  seconds: 1.0e-3
task: sgd_cancer
instance: null # seed + 1
