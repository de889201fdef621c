_target_: lowbudget.optimizers.nevergrad.Nevergrad
about:
  summary: "ngopt16rl for half the budget, then TBPSA"
  family: portfolio
  start: As ngopt16rl
  paper: SpecialRL
  reference: Rapin and Teytaud 2018, Nevergrad
  seconds: 9.0e-4
algorithm: SpecialRL
