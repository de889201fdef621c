_target_: lowbudget.optimizers.nevergrad.Nevergrad
about:
  summary: "Nevergrad's wizard of 2021, which picks an algorithm"
  family: portfolio
  start: That of its choice
  paper: ngopt16
  reference: Meunier et al. 2022
  note: "In a box it is cobyla below 200 evaluations a variable; the paper's text at 100 fits ngopt better."
  seconds: 2.0e-3
algorithm: NGOpt16
