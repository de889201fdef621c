_target_: lowbudget.problems.mixture.problem.Blend
about:
  summary: Gasoline from 7 streams, with bounds
  seconds: 1.0e-3
task: gasoline
instance: null # seed + 1
