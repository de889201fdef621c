_target_: lowbudget.problems.noisy.CocoNoise
about:
  summary: Different powers, severe Cauchy noise
  seconds: 5.0e-5
function: 121
dim: 10
instance: null # seed + 1
