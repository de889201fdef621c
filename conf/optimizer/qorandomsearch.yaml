_target_: lowbudget.optimizers.nevergrad.Nevergrad
about:
  summary: "Random points, each followed by a quasi-opposite one"
  family: one-shot
  start: Gaussian; sigma 1.67 in a box, 1 without one
  paper: QORandomSearch
  reference: Rahnamayan, Tizhoosh and Salama 2007
  seconds: 4.0e-4
algorithm: QORandomSearch
