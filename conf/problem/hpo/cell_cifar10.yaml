_target_: lowbudget.problems.hpo.tables.NetworkCell
about:
  summary: A network's cell for CIFAR-10, from NAS-Bench-201's table (6 choices)
  seconds: 5.0e-5
task: cifar10
instance: null # seed + 1
