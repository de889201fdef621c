_target_: lowbudget.problems.fit.problem.Fit
about:
  summary: Adsorption in dental research
  seconds: 5.0e-5
task: nist_misra1a
instance: null # seed + 1
