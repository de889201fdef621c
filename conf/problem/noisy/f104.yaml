_target_: lowbudget.problems.noisy.CocoNoise
about:
  summary: Rosenbrock, moderate Gaussian noise
  seconds: 5.0e-5
function: 104
dim: 10
instance: null # seed + 1
