_target_: lowbudget.problems.yabbob.Yabbob
about:
  summary: Lunacek's bi-Rastrigin, unbounded
  seconds: 2.0e-5
function: lunacek
dim: 10
rotated: true
instance: null # seed + 1
