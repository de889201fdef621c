_target_: lowbudget.problems.mixture.problem.Blend
about:
  summary: A battery's 4 solvents, salt and temperature
  seconds: 1.0e-3
task: electrolyte
instance: null # seed + 1
