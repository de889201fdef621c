# @package _global_
# The challengers, the controls and scout on the paper's BBOB cases
hydra:
  sweeper:
    params:
      optimizer: bobyqa,newuoa,nlopt_cobyla,cobyqa,slsqp,lqcma,bads,optuna_gp,ngopt,scout,random,centre
      problem: glob(bbob/*)
      problem.dim: 2,3,5,10,20,40
      budget: 10d,100d
      seed: paper

exclude:
  - {budget: 100d, dim: [20, 40]}
  - {optimizer: [bads, optuna_gp], dim: [20, 40]}
  - {optimizer: optuna_gp, budget: 100d}
