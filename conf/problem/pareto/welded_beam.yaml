_target_: lowbudget.problems.pareto.designs.Designed
about:
  summary: A welded beam, cheap and stiff (4 variables, 4 constraints)
  seconds: 5.0e-5
task: welded_beam
instance: null # seed + 1
