# @package _global_
# My method against two baselines, on all of BBOB.
hydra:
  sweeper:
    params:
      optimizer: my_method,bobyqa,random
      problem: glob(bbob/*)
      problem.dim: 2,5
      seed: range(5)
