_target_: lowbudget.problems.pareto.designs.Designed
about:
  summary: A truss of two bars, light and little stressed (3 variables, 1 constraint)
  seconds: 5.0e-5
task: two_bar_truss
instance: null # seed + 1
