_target_: lowbudget.problems.cutest.Cutest
about:
  summary: Box's design problem
  seconds: 1.0e-3
task: hs84
instance: null # seed + 1
