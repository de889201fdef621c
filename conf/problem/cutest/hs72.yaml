_target_: lowbudget.problems.cutest.Cutest
about:
  summary: The cheapest sample sizes
  seconds: 1.0e-3
task: hs72
instance: null # seed + 1
