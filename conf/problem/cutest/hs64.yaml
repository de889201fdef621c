_target_: lowbudget.problems.cutest.Cutest
about:
  summary: Hock and Schittkowski's problem 64
  seconds: 1.0e-3
task: hs64
instance: null # seed + 1
