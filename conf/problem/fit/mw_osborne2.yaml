_target_: lowbudget.problems.fit.problem.Fit
about:
  summary: Three peaks on a decay
  seconds: 5.0e-5
task: mw_osborne2
instance: null # seed + 1
