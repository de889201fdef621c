_target_: lowbudget.problems.conditional.trees.BranchedBowl
about:
  summary: A formula with five branches side by side (14 variables)
  seconds: 1.0e-4
shape: wide
instance: null # seed + 1
