# @package _global_
# The shipped cases with several objectives, for the optimizer that you name
hydra:
  sweeper:
    params:
      problem: glob(pareto/*)
      budget: 20,40,80
      seed: range(10)
