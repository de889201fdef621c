_target_: lowbudget.optimizers.nevergrad.Nevergrad
about:
  summary: "Any of nevergrad's optimizers: optimizer.algorithm=NAME"
  family: any
  start: Its own, in steps of 1.67 in a box and 1 without one
  paper: null
  reference: Rapin and Teytaud 2018, Nevergrad
  seconds: null
algorithm: ??? # A name in nevergrad.optimizers.registry, such as TwoPointsDE.
