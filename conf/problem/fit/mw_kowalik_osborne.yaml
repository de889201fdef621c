_target_: lowbudget.problems.fit.problem.Fit
about:
  summary: The rate of an enzyme's reaction
  seconds: 5.0e-5
task: mw_kowalik_osborne
instance: null # seed + 1
