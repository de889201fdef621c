_target_: lowbudget.problems.cutest.Cutest
about:
  summary: Design of a transformer
  seconds: 1.0e-3
task: hs93
instance: null # seed + 1
