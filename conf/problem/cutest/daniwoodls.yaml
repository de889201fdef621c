_target_: lowbudget.problems.cutest.Cutest
about:
  summary: Fit of a lamp's radiated energy
  seconds: 1.0e-3
task: daniwoodls
instance: null # seed + 1
