_target_: lowbudget.problems.pareto.networks.CostlyNetwork
about:
  summary: A network's error and training time, from HPOLib's table (9 variables)
  seconds: 1.0e-4
task: net_protein
instance: null # seed + 1
