_target_: lowbudget.optimizers.controls.CauchySearch
about:
  summary: "Random search with Cauchy points on an unbounded problem"
  family: control
  start: Uniform in a box; standard Cauchy without one
  paper: null
  reference: null
  seconds: 1.0e-5
