_target_: lowbudget.problems.fit.problem.Fit
about:
  summary: A quartic with a band and a border
  seconds: 5.0e-5
task: mw_bdqrtic
instance: null # seed + 1
