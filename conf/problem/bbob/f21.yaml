_target_: lowbudget.problems.bbob.Bbob
about:
  summary: Gallagher's 101 peaks
  seconds: 1.0e-5
function: 21
dim: 10
instance: null # seed + 1
