_target_: lowbudget.optimizers.controls.Centre
about:
  summary: "The starting point, again and again"
  family: control
  start: The centre
  paper: null
  reference: null
  seconds: 1.0e-5
