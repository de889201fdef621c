_target_: lowbudget.problems.fit.problem.Fit
about:
  summary: The growth of a pasture
  seconds: 5.0e-5
task: nist_rat42
instance: null # seed + 1
