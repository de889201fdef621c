_target_: lowbudget.problems.hpo.tables.Network
about:
  summary: A network's settings for naval propulsion, from HPOLib's table (9 variables)
  seconds: 5.0e-5
task: naval_propulsion
instance: null # seed + 1
