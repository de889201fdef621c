_target_: lowbudget.problems.mixture.problem.Blend
about:
  summary: The freezing point of 5 salts
  seconds: 1.0e-3
task: eutectic
instance: null # seed + 1
