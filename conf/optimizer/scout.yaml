_target_: lowbudget.optimizers.scout.Scout
about:
  summary: "Our own: a trust region on a local model, with no settings"
  family: local
  start: Centre, then axis steps of a fifth of the box; without one, a step of 1 or a ladder of scales
  paper: null
  reference: docs/scout.md
  seconds: 1.5e-3
