_target_: lowbudget.optimizers.nevergrad.Nevergrad
about:
  summary: "CMA-ES without the step size that suits BBOB"
  family: evolution strategy
  start: The centre; sigma 0.5 in a box (0.25 from 18-D), 1 without one
  paper: defaultcma
  reference: Hansen and Ostermeier 2001
  note: "The paper does not define it; we infer nevergrad's OldCMA, so it makes the same points as cma."
  seconds: 8.0e-4
algorithm: OldCMA
