_target_: lowbudget.problems.pareto.biobj.Biobjective
about:
  summary: Rosenbrock against different powers (10 variables)
  seconds: 5.0e-5
function: 30
instance: null # seed + 1, starting again after 15
