_target_: lowbudget.problems.hpo.tables.Network
about:
  summary: A network's settings for slice localization, from HPOLib's table (9 variables)
  seconds: 5.0e-5
task: slice_localization
instance: null # seed + 1
