_target_: lowbudget.problems.cutest.Cutest
about:
  summary: Routing a flow of water
  seconds: 1.0e-3
task: hs70
instance: null # seed + 1
