_target_: lowbudget.problems.bbob.Bbob
about:
  summary: Bent cigar
function: 12
dim: 10
instance: null # seed + 1
