# @package _global_
# The shipped cases with early stopping, for the optimizer that you name
hydra:
  sweeper:
    params:
      problem: glob(curves/*)
      budget: 10,20,40
      seed: range(10)
