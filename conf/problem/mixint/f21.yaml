_target_: lowbudget.problems.mixint.MixedInteger
about:
  summary: Gallagher's 101 peaks, with integers
  seconds: 2.0e-5
function: 21
dim: 10 # 5, 10, 15 and so on up to 40
instance: null # seed + 1
