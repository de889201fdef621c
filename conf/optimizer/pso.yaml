_target_: lowbudget.optimizers.nevergrad.Nevergrad
about:
  summary: "Particle swarm optimization"
  family: swarm
  start: 40 Gaussian points; sigma 1.67 in a box, 1 without one
  paper: PSO
  reference: Kennedy and Eberhart 1995
  note: "As in the paper, it reaches coordinates of 1.6e16 without a box; in a box, such a point lands on the opposite face."
  seconds: 4.0e-4
algorithm: PSO
