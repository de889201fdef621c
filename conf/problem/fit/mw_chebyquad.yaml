_target_: lowbudget.problems.fit.problem.Fit
about:
  summary: The nodes of a quadrature
  seconds: 5.0e-5
task: mw_chebyquad
instance: null # seed + 1
