_target_: lowbudget.optimizers.nevergrad.Nevergrad
about:
  summary: "Any of nevergrad's optimizers: optimizer.algorithm=NAME"
  family: any
  start: Its own, in steps of 1.67 in a box and 1 without one
  paper: null
  reference: Rapin and Teytaud 2018, Nevergrad
  note: "AX, AXP and SMAC3 crash or take no seed, so they are refused in favour of ax and smac2. An algorithm without a name of its own here takes one point at a time."
  seconds: null
algorithm: ??? # A name in nevergrad.optimizers.registry, such as TwoPointsDE.
