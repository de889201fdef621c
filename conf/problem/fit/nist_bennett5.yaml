_target_: lowbudget.problems.fit.problem.Fit
about:
  summary: The magnetism of a superconductor
  seconds: 5.0e-5
task: nist_bennett5
instance: null # seed + 1
