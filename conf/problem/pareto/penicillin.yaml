_target_: lowbudget.problems.pareto.designs.Designed
about:
  summary: A fermenter's yield, gas and time (7 variables, 3 objectives)
  seconds: 5.0e-4
task: penicillin
instance: null # seed + 1
