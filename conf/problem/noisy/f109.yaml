_target_: lowbudget.problems.noisy.CocoNoise
about:
  summary: Sphere, severe Cauchy noise
  seconds: 5.0e-5
function: 109
dim: 10
instance: null # seed + 1
