_target_: lowbudget.problems.yabbob.Yabbob
about:
  summary: A valley that narrows without end, unbounded
  seconds: 2.0e-5
function: deceptiveillcond
dim: 10
rotated: true
instance: null # seed + 1
