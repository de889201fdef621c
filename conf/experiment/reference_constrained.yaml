# @package _global_
# The shipped cases with constraints, for the optimizer that you name
hydra:
  sweeper:
    params:
      problem: glob(constrained/*)
      problem.dim: 5,10
      budget: 20,40,80
      seed: range(3)
