_target_: lowbudget.problems.cutest.Cutest
about:
  summary: The lightest cantilever
  seconds: 1.0e-3
task: cantilvr
instance: null # seed + 1
