_target_: lowbudget.problems.bbob.Bbob
about:
  summary: Ill-conditioned Schaffer's F7
  seconds: 1.0e-5
function: 18
dim: 10
instance: null # seed + 1
