_target_: lowbudget.problems.fit.problem.Fit
about:
  summary: Three exponential decays
  seconds: 5.0e-5
task: nist_lanczos3
instance: null # seed + 1
