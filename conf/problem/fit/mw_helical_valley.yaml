_target_: lowbudget.problems.fit.problem.Fit
about:
  summary: Fletcher and Powell's helical valley
  seconds: 5.0e-5
task: mw_helical_valley
instance: null # seed + 1
