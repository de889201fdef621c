# @package _global_
# The challengers, the controls and scout on the paper's Gym cases
hydra:
  sweeper:
    params:
      optimizer: bobyqa,newuoa,nlopt_cobyla,cobyqa,slsqp,lqcma,bads,optuna_gp,ngopt,scout,random,cauchy,centre
      problem: glob(gym/*)
      problem.neural_factor: 1,3
      budget: 25,50,100,200,400
      seed: paper_gym

exclude:
  - {problem: [gym/acrobot-v1, gym/lunarlandercontinuous-v2], neural_factor: 1}
  - {optimizer: [bads, optuna_gp], neural_factor: 3}
