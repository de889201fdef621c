_target_: lowbudget.problems.pareto.designs.Designed
about:
  summary: A car's front in a crash (5 variables, 3 objectives)
  seconds: 5.0e-5
task: vehicle_safety
instance: null # seed + 1
