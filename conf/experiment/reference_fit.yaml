# @package _global_
# The shipped cases on fits to data, for the optimizer that you name
hydra:
  sweeper:
    params:
      problem: glob(fit/*)
      budget: 3d,6d,12d
      seed: range(5)
