_target_: lowbudget.problems.pareto.designs.Designed
about:
  summary: A disc brake, light and quick (4 variables, one of them whole, 3 constraints)
  seconds: 5.0e-5
task: disc_brake
instance: null # seed + 1
