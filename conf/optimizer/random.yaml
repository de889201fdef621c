_target_: lowbudget.optimizers.controls.RandomSearch
about:
  summary: "Random search: uniform in a box, Gaussian without one"
  family: control
  start: Uniform in a box; Gaussian with sigma 1 without one
  paper: null
  reference: null
  seconds: 1.0e-5
