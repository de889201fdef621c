_target_: lowbudget.problems.noisy.CocoNoise
about:
  summary: Different powers, severe Gaussian noise
  seconds: 5.0e-5
function: 119
dim: 10
instance: null # seed + 1
