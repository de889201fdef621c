_target_: lowbudget.optimizers.pycma.CmaFmin2
about:
  summary: "CMA-ES with restarts, as it is usually run on BBOB"
  family: evolution strategy
  start: The centre; sigma 2 in a box, 1 without one
  paper: cmafmin2
  reference: Hansen and Ostermeier 2001
  note: "The paper gives no settings; we infer those of COCO's example experiment, and add the bounds. Of the types it has only whole numbers. While the last values of a generation are pending, it draws points that it does not learn from."
  seconds: 1.0e-4
step: null # The first sigma: 2 in a box, which is [-5, 5], and 1 without one.
