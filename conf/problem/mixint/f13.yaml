_target_: lowbudget.problems.mixint.MixedInteger
about:
  summary: Sharp ridge, with integers
  seconds: 2.0e-5
function: 13
dim: 10 # 5, 10, 15 and so on up to 40
instance: null # seed + 1
