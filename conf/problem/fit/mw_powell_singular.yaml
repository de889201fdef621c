_target_: lowbudget.problems.fit.problem.Fit
about:
  summary: Powell's singular function
  seconds: 5.0e-5
task: mw_powell_singular
instance: null # seed + 1
