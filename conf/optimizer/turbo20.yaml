_target_: lowbudget.optimizers.turbo.Turbo
about:
  summary: TuRBO with 20 trust regions that compete for each evaluation
  family: Bayesian
  start: 20 Latin hypercubes of 2 points; trust regions of 0.8 of the box
  paper: turbo20
  reference: Eriksson et al. 2019, arXiv:1910.01739
  note: Our own code. The paper gives no settings, and 20 designs of 20 points would not fit 10·D, so each has 2.
  seconds: 1.3e-3
n_init: 2 # points of a region's initial design
regions: 20
fit_steps: 1 # Adam steps on the hyperparameters for each new point (published: 50)
warm_start: true # continue from the last fit (published: false)
sampler: pathwise # or exact (published)
candidates: uniform # or sobol (published)
reuse_samples: false # only with one region
