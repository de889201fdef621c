_target_: lowbudget.problems.bbob.Bbob
about:
  summary: Gallagher's 101 peaks
function: 21
dim: 10
instance: null # seed + 1
