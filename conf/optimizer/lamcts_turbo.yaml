_target_: lowbudget.optimizers.lamcts.LaMcts
about:
  summary: "LA-MCTS: a learned partition of the box, sampled with TuRBO"
  family: Bayesian
  start: Latin hypercube of 40 points, then 30 in the chosen leaf
  paper: Lamcts-Turbo
  reference: Wang et al. 2020, arXiv:2007.00708
  note: "Our own code. We infer that the paper's Gym runs used the released defaults with the TuRBO sampler. It only samples for its first 70 evaluations."
  seconds: 4.0e-4
n_init: 40 # points of the initial design
leaf_size: 20 # a node with more points is split
cp: 1.0 # the weight of exploration, in the objective's units
sampler: turbo # or gp
