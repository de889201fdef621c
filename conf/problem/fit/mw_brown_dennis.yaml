_target_: lowbudget.problems.fit.problem.Fit
about:
  summary: Brown and Dennis's function, with large residuals
  seconds: 5.0e-5
task: mw_brown_dennis
instance: null # seed + 1
