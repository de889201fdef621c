_target_: lowbudget.optimizers.nevergrad.Nevergrad
about:
  summary: "Particle swarm optimization"
  family: swarm
  start: 40 uniform points; Cauchy without a box
  paper: PSO
  reference: Kennedy and Eberhart 1995
  note: "Without a box it reaches coordinates of 1.6e16, as it did in the paper."
  seconds: 4.0e-4
algorithm: PSO
