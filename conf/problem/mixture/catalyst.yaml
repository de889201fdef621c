_target_: lowbudget.problems.mixture.problem.Blend
about:
  summary: An alloy of 6 metals, a temperature and a time
  seconds: 1.0e-3
task: catalyst
instance: null # seed + 1
