_target_: lowbudget.problems.hpo.tables.NetworkCell
about:
  summary: A network's cell for ImageNet16, from NAS-Bench-201's table (6 choices)
  seconds: 5.0e-5
task: imagenet
instance: null # seed + 1
