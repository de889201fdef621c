_target_: lowbudget.problems.noisy.Additive
about:
  summary: Schaffer's F7, additive noise
  seconds: 5.0e-5
function: 17
dim: 10
noise: 0.05 # its standard deviation, as a share of a random point's regret
instance: null # seed + 1
