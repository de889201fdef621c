_target_: lowbudget.problems.yabbob.Yabbob
about:
  summary: Bueche-Rastrigin, unbounded
  seconds: 2.0e-5
function: bucherastrigin
dim: 10
rotated: true
instance: null # seed + 1
