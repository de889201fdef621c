_target_: lowbudget.optimizers.scipy.Slsqp
about:
  summary: "Quasi-Newton steps on finite differences"
  family: local
  start: The centre; the first step is the gradient
  paper: null
  reference: Kraft 1988
  seconds: 5.0e-5
ftol: 1.0e-11 # It restarts when a step gains less than this.
