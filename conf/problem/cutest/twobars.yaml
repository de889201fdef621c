_target_: lowbudget.problems.cutest.Cutest
about:
  summary: The lightest truss of two bars
  seconds: 1.0e-3
task: twobars
instance: null # seed + 1
