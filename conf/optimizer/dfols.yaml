_target_: lowbudget.optimizers.dfols.Dfols
about:
  summary: "Trust region on a linear model of each residual; only for fits"
  family: local
  start: The centre; radius 2 in a box, 1 without one
  paper: null
  reference: Cartis et al. 2019
  note: "Its library is under the GPL, so the extra `all` leaves it out."
  seconds: 1.0e-3
step: null # The first radius: 2 in a box, which is [-5, 5], and 1 without one.
