_target_: lowbudget.problems.pareto.biobj.Biobjective
about:
  summary: Sharp ridge against Schaffer's F7 (5 variables)
  seconds: 5.0e-5
function: 38
instance: null # seed + 1, starting again after 15
