_target_: lowbudget.problems.pareto.designs.Designed
about:
  summary: DTLZ2, whose front is a part of a sphere (6 variables, 3 objectives)
  seconds: 5.0e-5
task: dtlz2
instance: null # seed + 1
