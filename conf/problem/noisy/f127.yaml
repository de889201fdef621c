_target_: lowbudget.problems.noisy.CocoNoise
about:
  summary: Griewank-Rosenbrock, severe Cauchy noise
  seconds: 5.0e-5
function: 127
dim: 10
instance: null # seed + 1
