_target_: lowbudget.problems.fit.problem.Fit
about:
  summary: The peak of an interference filter
  seconds: 5.0e-5
task: nist_eckerle4
instance: null # seed + 1
