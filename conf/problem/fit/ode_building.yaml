_target_: lowbudget.problems.fit.problem.Fit
about:
  summary: The warmth of a room and its walls
  seconds: 1.0e-3
task: ode_building
instance: null # seed + 1
