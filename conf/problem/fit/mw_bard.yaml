_target_: lowbudget.problems.fit.problem.Fit
about:
  summary: Bard's rational fit
  seconds: 5.0e-5
task: mw_bard
instance: null # seed + 1
