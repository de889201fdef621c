_target_: lowbudget.problems.cutest.Cutest
about:
  summary: Fit of the growth of onions
  seconds: 1.0e-3
task: rat43ls
instance: null # seed + 1
