_target_: lowbudget.optimizers.nevergrad.Nevergrad
about:
  summary: "(1+1) evolution strategy with the one-fifth rule"
  family: evolution strategy
  start: The centre; first sigma 3.33 in a box, 2 without one
  paper: OnePlusOne
  reference: Rechenberg 1973
  seconds: 3.0e-4
algorithm: OnePlusOne
