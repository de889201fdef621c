_target_: lowbudget.problems.noisy.CocoNoise
about:
  summary: Sphere, moderate Cauchy noise
  seconds: 5.0e-5
function: 103
dim: 10
instance: null # seed + 1
