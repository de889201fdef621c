_target_: lowbudget.problems.noisy.CocoNoise
about:
  summary: Sphere, severe Gaussian noise
  seconds: 5.0e-5
function: 107
dim: 10
instance: null # seed + 1
