_target_: lowbudget.optimizers.controls.RandomHalving
about:
  summary: "Random search with successive halving"
  family: control
  start: Uniform in a box; Gaussian with sigma 1 without one
  paper: null
  reference: Li et al. 2020, arXiv:1810.05934
  seconds: 1.0e-5
factor: 3 # One trial in so many goes on at each rung.
