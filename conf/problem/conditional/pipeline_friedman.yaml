_target_: lowbudget.problems.conditional.models.ModelChoice
about:
  summary: A choice at each stage of a pipeline, trained by scikit-learn (12 variables)
  seconds: 4.0e-3
task: pipeline_friedman
instance: null # seed + 1
