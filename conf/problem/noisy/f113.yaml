_target_: lowbudget.problems.noisy.CocoNoise
about:
  summary: Step ellipsoid, severe Gaussian noise
  seconds: 5.0e-5
function: 113
dim: 10
instance: null # seed + 1
