_target_: lowbudget.problems.cutest.Cutest
about:
  summary: Bard's rational fit
  seconds: 1.0e-3
task: bard
instance: null # seed + 1
