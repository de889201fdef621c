_target_: lowbudget.problems.cutest.Cutest
about:
  summary: Fit of an enzyme's kinetics
  seconds: 1.0e-3
task: kowosb
instance: null # seed + 1
