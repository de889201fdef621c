_target_: lowbudget.problems.cutest.Cutest
about:
  summary: Design of a reactor
  seconds: 1.0e-3
task: hs104
instance: null # seed + 1
