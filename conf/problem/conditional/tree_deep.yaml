_target_: lowbudget.problems.conditional.trees.BranchedBowl
about:
  summary: A formula with three forks in a row (29 variables)
  seconds: 1.0e-4
shape: deep
instance: null # seed + 1
