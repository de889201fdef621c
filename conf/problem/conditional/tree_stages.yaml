_target_: lowbudget.problems.conditional.trees.BranchedBowl
about:
  summary: A formula with three separate choices (12 variables)
  seconds: 1.0e-4
shape: stages
instance: null # seed + 1
