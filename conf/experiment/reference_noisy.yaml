# @package _global_
# The shipped cases with noise, for the optimizer that you name
hydra:
  sweeper:
    params:
      # Each function under additive noise, and under COCO's severe Gaussian noise
      problem: >-
        glob([noisy/additive_*,
        noisy/f107,noisy/f110,noisy/f113,noisy/f116,noisy/f119,noisy/f122,noisy/f128])
      problem.dim: 5,10
      budget: 20,40,80
      seed: range(3)
