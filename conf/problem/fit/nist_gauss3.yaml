_target_: lowbudget.problems.fit.problem.Fit
about:
  summary: Two blended peaks on a decay
  seconds: 5.0e-5
task: nist_gauss3
instance: null # seed + 1
