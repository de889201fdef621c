_target_: lowbudget.problems.yabbob.Yabbob
about:
  summary: Cigar along the last axis, unbounded
  seconds: 2.0e-5
function: altcigar
dim: 10
rotated: true
instance: null # seed + 1
