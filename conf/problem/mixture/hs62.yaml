_target_: lowbudget.problems.mixture.problem.Blend
about:
  summary: Hock and Schittkowski's problem 62, in 3 parts
  seconds: 1.0e-3
task: hs62
instance: null # seed + 1
