_target_: lowbudget.problems.fit.problem.Fit
about:
  summary: An epidemic with a latent stage
  seconds: 1.0e-3
task: ode_epidemic
instance: null # seed + 1
