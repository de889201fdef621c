_target_: lowbudget.problems.noisy.CocoNoise
about:
  summary: Rosenbrock, moderate uniform noise
  seconds: 5.0e-5
function: 105
dim: 10
instance: null # seed + 1
