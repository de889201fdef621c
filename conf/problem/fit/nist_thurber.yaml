_target_: lowbudget.problems.fit.problem.Fit
about:
  summary: The mobility of electrons in a semiconductor
  seconds: 5.0e-5
task: nist_thurber
instance: null # seed + 1
