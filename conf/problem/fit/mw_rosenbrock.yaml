_target_: lowbudget.problems.fit.problem.Fit
about:
  summary: Rosenbrock's valley
  seconds: 5.0e-5
task: mw_rosenbrock
instance: null # seed + 1
