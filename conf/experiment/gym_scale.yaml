# @package _global_
# How much the initial scale of the weights decides on Gym
hydra:
  sweeper:
    params:
      optimizer: random,cauchy,cma,de,oneplusone,pso,scout
      problem: glob(gym/*,exclude=[*acrobot*,*lunar*])
      problem.scale: 0.1,1,10,100
      budget: 100
      seed: paper_gym
