_target_: lowbudget.problems.pareto.designs.Designed
about:
  summary: A truss of four bars, light and stiff (4 variables)
  seconds: 5.0e-5
task: four_bar_truss
instance: null # seed + 1
