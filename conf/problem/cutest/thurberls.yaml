_target_: lowbudget.problems.cutest.Cutest
about:
  summary: Fit of electron mobility
  seconds: 1.0e-3
task: thurberls
instance: null # seed + 1
