_target_: lowbudget.optimizers.nevergrad.Nevergrad
about:
  summary: "Hammersley points, drawn towards the centre"
  family: one-shot
  start: The whole box; without one, sigma (1 + ln budget) / (4 ln D)
  paper: MetaRecentering
  reference: Cauwet et al. 2020
  note: "In a box nevergrad ignores the scale, so it makes the same points as metatunerecentering."
  seconds: 1.0e-3
algorithm: MetaRecentering
