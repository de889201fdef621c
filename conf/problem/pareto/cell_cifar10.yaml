_target_: lowbudget.problems.pareto.networks.CostlyNetwork
about:
  summary: A cell's error, size and latency, from NAS-Bench-201 (6 choices, 3 objectives)
  seconds: 1.0e-4
task: cell_cifar10
instance: null # seed + 1
