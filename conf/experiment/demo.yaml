# @package _global_
# A small real comparison that needs only the plain install
hydra:
  sweeper:
    params:
      optimizer: scout,turbo,cobyla,bobyqa,cma,random
      problem: bbob/f1,bbob/f8,bbob/f15,bbob/f21
      problem.dim: 5
      seed: range(10)
