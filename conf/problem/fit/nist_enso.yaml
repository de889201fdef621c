_target_: lowbudget.problems.fit.problem.Fit
about:
  summary: Three cycles of the air pressure over the Pacific
  seconds: 5.0e-5
task: nist_enso
instance: null # seed + 1
