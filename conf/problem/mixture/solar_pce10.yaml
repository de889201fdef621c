_target_: lowbudget.problems.mixture.problem.Blend
about:
  summary: Measured fading of solar films of 4 parts, with PCE10
  seconds: 1.0e-3
task: solar_pce10
instance: null # seed + 1
