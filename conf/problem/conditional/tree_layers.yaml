_target_: lowbudget.problems.conditional.trees.BranchedBowl
about:
  summary: A formula with a count of layers (9 variables)
  seconds: 1.0e-4
shape: layers
instance: null # seed + 1
