_target_: lowbudget.problems.mixture.problem.Blend
about:
  summary: The shares of patients at 9 doses
  seconds: 1.0e-3
task: trial
instance: null # seed + 1
