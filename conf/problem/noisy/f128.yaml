_target_: lowbudget.problems.noisy.CocoNoise
about:
  summary: Gallagher's 101 peaks, severe Gaussian noise
  seconds: 5.0e-5
function: 128
dim: 10
instance: null # seed + 1
