_target_: lowbudget.problems.fit.problem.Fit
about:
  summary: Cells that turn sugar into a product
  seconds: 1.0e-3
task: ode_fermentation
instance: null # seed + 1
