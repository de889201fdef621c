_target_: lowbudget.problems.hpo.tables.Network
about:
  summary: A network's settings for parkinsons telemonitoring, from HPOLib's table (9 variables)
  seconds: 5.0e-5
task: parkinsons_telemonitoring
instance: null # seed + 1
