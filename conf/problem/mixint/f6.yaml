_target_: lowbudget.problems.mixint.MixedInteger
about:
  summary: Attractive sector, with integers
  seconds: 2.0e-5
function: 6
dim: 10 # 5, 10, 15 and so on up to 40
instance: null # seed + 1
