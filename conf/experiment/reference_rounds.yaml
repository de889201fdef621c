# @package _global_
# The shipped cases on BBOB in rounds of 8, for the optimizer that you name
hydra:
  sweeper:
    params:
      problem: glob(bbob/*)
      problem.dim: 5,10
      budget: 24,48,96
      seed: range(3)

parallel: 8
