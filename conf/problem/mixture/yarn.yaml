_target_: lowbudget.problems.mixture.problem.Blend
about:
  summary: The stretch of a yarn of 3 polymers
  seconds: 1.0e-3
task: yarn
instance: null # seed + 1
