_target_: lowbudget.problems.noisy.CocoNoise
about:
  summary: Schaffer's F7, severe Cauchy noise
  seconds: 5.0e-5
function: 124
dim: 10
instance: null # seed + 1
