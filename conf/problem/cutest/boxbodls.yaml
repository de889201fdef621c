_target_: lowbudget.problems.cutest.Cutest
about:
  summary: Fit of biochemical oxygen demand
  seconds: 1.0e-3
task: boxbodls
instance: null # seed + 1
