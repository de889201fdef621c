_target_: lowbudget.problems.cutest.Cutest
about:
  summary: Fit of a molecule's bending energy
  seconds: 1.0e-3
task: palmer6a
instance: null # seed + 1
