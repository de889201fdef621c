_target_: lowbudget.optimizers.nevergrad.Nevergrad
about:
  summary: "Diagonal CMA-ES, PSO and genetic DE side by side"
  family: portfolio
  start: Those of diagonalcma, pso and geneticde
  paper: NGOpt16RL
  reference: Rapin and Teytaud 2018, Nevergrad
  note: "No release of nevergrad has this name; we infer MixDeterministicRL, which has the three members that the paper lists."
  seconds: 1.0e-3
algorithm: MixDeterministicRL
