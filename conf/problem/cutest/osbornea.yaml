_target_: lowbudget.problems.cutest.Cutest
about:
  summary: Osborne's fit of two exponentials
  seconds: 1.0e-3
task: osbornea
instance: null # seed + 1
