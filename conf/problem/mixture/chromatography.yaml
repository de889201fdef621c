_target_: lowbudget.problems.mixture.problem.Blend
about:
  summary: 3 solvents, a temperature and a pH that part five acids
  seconds: 1.0e-3
task: chromatography
instance: null # seed + 1
