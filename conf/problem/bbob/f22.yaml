_target_: lowbudget.problems.bbob.Bbob
about:
  summary: Gallagher's 21 peaks
  seconds: 1.0e-5
function: 22
dim: 10
instance: null # seed + 1
