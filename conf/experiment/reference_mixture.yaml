# @package _global_
# The shipped cases on mixtures, for the optimizer that you name
hydra:
  sweeper:
    params:
      problem: glob(mixture/*)
      budget: 20,40,80
      seed: range(5)
