# @package _global_
# The shipped cases with conditions, for the optimizer that you name
hydra:
  sweeper:
    params:
      problem: glob(conditional/*)
      budget: 20,40,80
      seed: range(10)
