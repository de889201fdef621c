_target_: lowbudget.problems.fit.problem.Fit
about:
  summary: A polynomial for Watson's differential equation
  seconds: 5.0e-5
task: mw_watson
instance: null # seed + 1
