_target_: lowbudget.problems.fit.problem.Fit
about:
  summary: An ultrasonic calibration
  seconds: 5.0e-5
task: nist_chwirut2
instance: null # seed + 1
