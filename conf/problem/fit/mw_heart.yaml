_target_: lowbudget.problems.fit.problem.Fit
about:
  summary: Two dipoles in the heart
  seconds: 5.0e-5
task: mw_heart
instance: null # seed + 1
