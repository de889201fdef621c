_target_: lowbudget.optimizers.nevergrad.Nevergrad
about:
  summary: "CMA-ES, as nevergrad ran it in the paper"
  family: evolution strategy
  start: The centre; sigma 0.5 in a box (0.25 from 18-D), 1 without one
  paper: CMA
  reference: Hansen and Ostermeier 2001
  note: "This is nevergrad's OldCMA, which was called CMA until 2022; today's CMA chooses among variants."
  seconds: 1.0e-3
algorithm: OldCMA
