_target_: lowbudget.problems.mixture.problem.Blend
about:
  summary: A language model's 8 sources of text
  seconds: 1.0e-3
task: corpus
instance: null # seed + 1
