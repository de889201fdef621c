_target_: lowbudget.problems.fit.problem.Fit
about:
  summary: A damped spring that stiffens
  seconds: 1.0e-3
task: ode_spring
instance: null # seed + 1
