_target_: lowbudget.problems.mixture.problem.Blend
about:
  summary: A feed of 9 ingredients, with bounds
  seconds: 1.0e-3
task: feed
instance: null # seed + 1
