_target_: lowbudget.problems.cutest.Cutest
about:
  summary: Hock and Schittkowski's problem 95
  seconds: 1.0e-3
task: hs95
instance: null # seed + 1
