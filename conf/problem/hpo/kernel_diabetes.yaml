_target_: lowbudget.problems.hpo.models.Learner
about:
  summary: Principal components and kernel ridge regression, trained by scikit-learn (7 variables)
  seconds: 3.0e-3
task: kernel_diabetes
instance: null # seed + 1
