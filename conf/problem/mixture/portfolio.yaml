_target_: lowbudget.problems.mixture.problem.Blend
about:
  summary: A portfolio of 12 assets, with bounds
  seconds: 1.0e-3
task: portfolio
instance: null # seed + 1
