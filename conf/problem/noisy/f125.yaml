_target_: lowbudget.problems.noisy.CocoNoise
about:
  summary: Griewank-Rosenbrock, severe Gaussian noise
  seconds: 5.0e-5
function: 125
dim: 10
instance: null # seed + 1
