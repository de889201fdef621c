_target_: lowbudget.problems.noisy.CocoNoise
about:
  summary: Sphere, moderate uniform noise
  seconds: 5.0e-5
function: 102
dim: 10
instance: null # seed + 1
