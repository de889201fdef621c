_target_: lowbudget.optimizers.nevergrad.Nevergrad
about:
  summary: "(1+1) evolution strategy with the one-fifth rule"
  family: evolution strategy
  start: The centre; step 1.67 in a box, 1 without one
  paper: OnePlusOne
  reference: Rechenberg 1973
  seconds: 3.0e-4
algorithm: OnePlusOne
