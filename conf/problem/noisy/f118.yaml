_target_: lowbudget.problems.noisy.CocoNoise
about:
  summary: Ellipsoid, severe Cauchy noise
  seconds: 5.0e-5
function: 118
dim: 10
instance: null # seed + 1
