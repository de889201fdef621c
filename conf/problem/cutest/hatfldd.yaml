_target_: lowbudget.problems.cutest.Cutest
about:
  summary: An exponential fit
  seconds: 1.0e-3
task: hatfldd
instance: null # seed + 1
