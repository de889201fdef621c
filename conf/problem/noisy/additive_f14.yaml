_target_: lowbudget.problems.noisy.Additive
about:
  summary: Different powers, additive noise
  seconds: 5.0e-5
function: 14
dim: 10
noise: 0.05 # its standard deviation, as a share of a random point's regret
instance: null # seed + 1
