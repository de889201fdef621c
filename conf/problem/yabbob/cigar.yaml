_target_: lowbudget.problems.yabbob.Yabbob
about:
  summary: Cigar, unbounded
  seconds: 2.0e-5
function: cigar
dim: 10
rotated: true
instance: null # seed + 1
