_target_: lowbudget.problems.fit.problem.Fit
about:
  summary: A viral infection
  seconds: 1.0e-3
task: ode_virus
instance: null # seed + 1
