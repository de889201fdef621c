_target_: lowbudget.problems.hpo.tables.Network
about:
  summary: A network's settings for protein structure, from HPOLib's table (9 variables)
  seconds: 5.0e-5
task: protein_structure
instance: null # seed + 1
