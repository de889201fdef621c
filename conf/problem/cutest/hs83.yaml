_target_: lowbudget.problems.cutest.Cutest
about:
  summary: Colville's third problem
  seconds: 1.0e-3
task: hs83
instance: null # seed + 1
