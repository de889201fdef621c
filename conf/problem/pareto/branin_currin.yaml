_target_: lowbudget.problems.pareto.designs.Designed
about:
  summary: Branin's function against Currin's (2 variables)
  seconds: 5.0e-5
task: branin_currin
instance: null # seed + 1
