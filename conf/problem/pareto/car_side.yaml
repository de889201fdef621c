_target_: lowbudget.problems.pareto.designs.Designed
about:
  summary: A car's side in a crash (7 variables, 3 objectives, 1 constraint)
  seconds: 5.0e-5
task: car_side
instance: null # seed + 1
