# @package _global_
# The shipped cases on the tuning of models, for the optimizer that you name
hydra:
  sweeper:
    params:
      problem: glob(hpo/*)
      budget: 20,40,80
      seed: range(10)
