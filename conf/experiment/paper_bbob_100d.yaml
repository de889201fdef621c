# @package _global_
# The paper's BBOB study at 100 evaluations a dimension (its Fig. 2)
hydra:
  sweeper:
    params:
      optimizer: cmafmin2,cobyla,defaultcma,hyperopt,ngopt16,pso,smac,smac2,turbo,turbo20
      problem: glob(bbob/*)
      problem.dim: 2,3,5,10
      budget: 100d
      seed: paper
