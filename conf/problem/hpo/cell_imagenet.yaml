_target_: lowbudget.problems.hpo.tables.Cell
about:
  summary: A network's cell for ImageNet16, from NAS-Bench-201's table (6 choices)
  seconds: 5.0e-5
task: imagenet
instance: null # seed + 1
