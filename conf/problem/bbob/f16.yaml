_target_: lowbudget.problems.bbob.Bbob
about:
  summary: Weierstrass
  seconds: 1.0e-5
function: 16
dim: 10
instance: null # seed + 1
