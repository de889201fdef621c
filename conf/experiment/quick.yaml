# @package _global_
# Six optimizers on all of BBOB, in about a minute
hydra:
  sweeper:
    params:
      optimizer: scout,bobyqa,turbo,cobyla,cma,random
      problem: glob(bbob/*)
      problem.dim: 2,5
      seed: range(10)
