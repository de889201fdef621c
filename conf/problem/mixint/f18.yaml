_target_: lowbudget.problems.mixint.MixedInteger
about:
  summary: Ill-conditioned Schaffer's F7, with integers
  seconds: 2.0e-5
function: 18
dim: 10 # 5, 10, 15 and so on up to 40
instance: null # seed + 1
