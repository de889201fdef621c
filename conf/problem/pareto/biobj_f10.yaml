_target_: lowbudget.problems.pareto.biobj.Biobjective
about:
  summary: Sphere against Gallagher's peaks (3 variables)
  seconds: 5.0e-5
function: 10
instance: null # seed + 1, starting again after 15
