_target_: lowbudget.problems.mixture.problem.Blend
about:
  summary: Measured fading of solar films of 4 parts, with WF3
  seconds: 1.0e-3
task: solar_wf3
instance: null # seed + 1
