_target_: lowbudget.problems.mixint.MixedInteger
about:
  summary: Gallagher's 21 peaks, with integers
  seconds: 2.0e-5
function: 22
dim: 10 # 5, 10, 15 and so on up to 40
instance: null # seed + 1
