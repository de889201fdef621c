_target_: lowbudget.optimizers.scipy.Cobyqa
about:
  summary: "Trust region on quadratic models, the successor of COBYLA"
  family: local
  start: The centre; radius 2 in a box, 1 without one
  paper: null
  reference: Ragonneau 2022
  seconds: 1.0e-3
step: null # The first radius: 2 in a box, which is [-5, 5], 1 without one, and 5 in a mixture.
