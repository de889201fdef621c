_target_: lowbudget.optimizers.lamcts.LaMcts
about:
  summary: "LA-MCTS: a learned partition of the box, sampled with a GP"
  family: Bayesian
  start: Latin hypercube of 40 points
  paper: lamcts5
  reference: Wang et al. 2020, arXiv:2007.00708
  note: Our own code. We infer that the paper's BBOB runs used the released defaults, which sample by expected improvement.
  seconds: 1.2e-2
n_init: 40 # points of the initial design
leaf_size: 20 # a node with more points is split
cp: 1.0 # the weight of exploration, in the objective's units
sampler: gp # or turbo
