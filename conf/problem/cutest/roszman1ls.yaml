_target_: lowbudget.problems.cutest.Cutest
about:
  summary: Fit of quantum defects in iodine
  seconds: 1.0e-3
task: roszman1ls
instance: null # seed + 1
