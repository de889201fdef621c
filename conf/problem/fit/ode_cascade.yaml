_target_: lowbudget.problems.fit.problem.Fit
about:
  summary: A cascade of four kinases
  seconds: 1.0e-3
task: ode_cascade
instance: null # seed + 1
