_target_: lowbudget.optimizers.pybads.Bads
about:
  summary: "Mesh search guided by a local Gaussian process"
  family: Bayesian
  start: The centre; plausible range 4 each way in a box, 2 without one
  paper: null
  reference: Acerbi and Ma 2017
  note: "It keeps constraints on the variables itself. Unless it is told whether there is noise, it evaluates the start twice to find out. Under noise its design takes at most a quarter of the budget in place of 32 points, and it keeps no evaluations back to repeat its last point."
  seconds: 8.0e-3
