_target_: lowbudget.optimizers.nevergrad.Nevergrad
about:
  summary: "Hammersley points, scaled to the budget and the dimension"
  family: one-shot
  start: The whole box; without one, sigma sqrt(ln budget / D)
  paper: MetaTuneRecentering
  reference: Meunier et al. 2020
  seconds: 9.0e-4
algorithm: MetaTuneRecentering
