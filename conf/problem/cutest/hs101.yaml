_target_: lowbudget.problems.cutest.Cutest
about:
  summary: A geometric program
  seconds: 1.0e-3
task: hs101
instance: null # seed + 1
