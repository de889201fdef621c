# @package _global_
# The shipped cases on CUTEst, for the optimizer that you name
hydra:
  sweeper:
    params:
      problem: glob(cutest/*)
      budget: 20,40,80
      seed: range(3)
