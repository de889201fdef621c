_target_: lowbudget.problems.fit.problem.Fit
about:
  summary: Blood sugar after an injection
  seconds: 1.0e-3
task: ode_glucose
instance: null # seed + 1
