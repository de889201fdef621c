_target_: lowbudget.problems.pareto.biobj.Biobjective
about:
  summary: Sphere against ellipsoid (5 variables)
  seconds: 5.0e-5
function: 2
instance: null # seed + 1, starting again after 15
