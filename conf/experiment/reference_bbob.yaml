# @package _global_
# The shipped cases on BBOB, for the optimizer that you name
hydra:
  sweeper:
    params:
      problem: glob(bbob/*)
      problem.dim: 2,3,5,10,20,40
      budget: 10d,100d
      seed: paper

exclude:
  - {budget: 100d, dim: [20, 40]}
  - {budget: 100d, seed: "range(5,15)"}
