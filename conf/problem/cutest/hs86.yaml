_target_: lowbudget.problems.cutest.Cutest
about:
  summary: Colville's first problem
  seconds: 1.0e-3
task: hs86
instance: null # seed + 1
