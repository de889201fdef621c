_target_: lowbudget.problems.mixture.problem.Blend
about:
  summary: The weights of 10 real classifiers
  seconds: 1.0e-3
task: ensemble
instance: null # seed + 1
