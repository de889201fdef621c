_target_: lowbudget.problems.cutest.Cutest
about:
  summary: Fit of an ultrasonic calibration
  seconds: 1.0e-3
task: chwirut2ls
instance: null # seed + 1
