_target_: lowbudget.problems.cutest.Cutest
about:
  summary: Fit of the growth in Gaussian elimination
  seconds: 1.0e-3
task: growthls
instance: null # seed + 1
