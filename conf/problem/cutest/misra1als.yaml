_target_: lowbudget.problems.cutest.Cutest
about:
  summary: Fit of monomolecular adsorption
  seconds: 1.0e-3
task: misra1als
instance: null # seed + 1
