_target_: lowbudget.problems.yabbob.Yabbob
about:
  summary: Bent cigar, unbounded
  seconds: 2.0e-5
function: bentcigar
dim: 10
rotated: true
instance: null # seed + 1
