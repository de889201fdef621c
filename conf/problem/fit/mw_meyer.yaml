_target_: lowbudget.problems.fit.problem.Fit
about:
  summary: The resistance of a thermistor
  seconds: 5.0e-5
task: mw_meyer
instance: null # seed + 1
