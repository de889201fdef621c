_target_: lowbudget.problems.fit.problem.Fit
about:
  summary: Line widths in an electron microscope
  seconds: 5.0e-5
task: nist_kirby2
instance: null # seed + 1
