_target_: lowbudget.optimizers.nevergrad.Nevergrad
about:
  summary: "Trust region on linear models, through nevergrad"
  family: local
  start: The centre; step 1.67 in a box, 1 without one
  paper: Cobyla
  reference: Powell 1994
  note: "It restarts from its best point, as in the paper, so on a plateau it repeats points, and the column restarts does not count that. SciPy has since replaced the Fortran code by PRIMA, whose points differ."
  seconds: 2.0e-3
algorithm: Cobyla
