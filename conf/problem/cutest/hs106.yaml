_target_: lowbudget.problems.cutest.Cutest
about:
  summary: Design of a heat exchanger
  seconds: 1.0e-3
task: hs106
instance: null # seed + 1
