_target_: lowbudget.problems.fit.problem.Fit
about:
  summary: The growth of onions
  seconds: 5.0e-5
task: nist_rat43
instance: null # seed + 1
