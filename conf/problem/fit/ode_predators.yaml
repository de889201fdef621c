_target_: lowbudget.problems.fit.problem.Fit
about:
  summary: Predators and their prey
  seconds: 1.0e-3
task: ode_predators
instance: null # seed + 1
