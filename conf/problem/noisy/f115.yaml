_target_: lowbudget.problems.noisy.CocoNoise
about:
  summary: Step ellipsoid, severe Cauchy noise
  seconds: 5.0e-5
function: 115
dim: 10
instance: null # seed + 1
