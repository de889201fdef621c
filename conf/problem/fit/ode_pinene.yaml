_target_: lowbudget.problems.fit.problem.Fit
about:
  summary: The reactions of alpha-pinene
  seconds: 1.0e-3
task: ode_pinene
instance: null # seed + 1
