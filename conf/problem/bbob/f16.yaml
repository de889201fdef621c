_target_: lowbudget.problems.bbob.Bbob
about:
  summary: Weierstrass
function: 16
dim: 10
instance: null # seed + 1
