_target_: lowbudget.problems.fit.problem.Fit
about:
  summary: Quantum defects in iodine
  seconds: 5.0e-5
task: nist_roszman1
instance: null # seed + 1
