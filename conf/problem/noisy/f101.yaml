_target_: lowbudget.problems.noisy.CocoNoise
about:
  summary: Sphere, moderate Gaussian noise
  seconds: 5.0e-5
function: 101
dim: 10
instance: null # seed + 1
