_target_: lowbudget.problems.bbob.Bbob
about:
  summary: Bent cigar
  seconds: 1.0e-5
function: 12
dim: 10
instance: null # seed + 1
