_target_: lowbudget.problems.hpo.tables.Cell
about:
  summary: A network's cell for CIFAR-10, from NAS-Bench-201's table (6 choices)
  seconds: 5.0e-5
task: cifar10
instance: null # seed + 1
