_target_: lowbudget.optimizers.nevergrad.Nevergrad
about:
  summary: "Nevergrad's current wizard, which picks an algorithm"
  family: portfolio
  start: That of its choice
  paper: null
  reference: Meunier et al. 2022
  note: "It is not told of noise, since it would then pick a method that is slow to start."
  seconds: 2.0e-3
algorithm: NGOpt
