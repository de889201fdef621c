_target_: lowbudget.problems.cutest.Cutest
about:
  summary: A structural design
  seconds: 1.0e-3
task: svanberg
instance: null # seed + 1
