_target_: lowbudget.problems.noisy.Additive
about:
  summary: Rosenbrock, additive noise
  seconds: 5.0e-5
function: 8
dim: 10
noise: 0.05 # its standard deviation, as a share of a random point's regret
instance: null # seed + 1
