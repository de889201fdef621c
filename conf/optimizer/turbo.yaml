_target_: lowbudget.optimizers.turbo.Turbo
about:
  summary: "TuRBO: Bayesian optimization in a trust region"
  family: Bayesian
  start: Latin hypercube of 20 points; a trust region of 0.8 of the box
  paper: turbo
  reference: Eriksson et al. 2019, arXiv:1910.01739
  note: "Our own code, which warm-starts its fits and samples pathwise; options restore the published schedule. Under noise in a box, it centres on the best mean of its model."
  seconds: 7.0e-4
n_init: 20 # points of a region's initial design
regions: 1 # trust regions, of which the lowest sample wins each evaluation
fit_steps: 1 # Adam steps on the hyperparameters for each new point (published: 50)
warm_start: true # continue from the last fit (published: false)
sampler: pathwise # 128 random Fourier features and the exact update; or exact (published)
candidates: uniform # or sobol (published)
reuse_samples: false # if true, one fit gives up to 16 points until the box moves: quicker, but not the published method
# Under any options, two things differ from the authors' code. Values are standardized however small their
# spread, where that stops at 1e-6. And `exact` stays exact above 2,000 candidates, where GPyTorch approximates.
