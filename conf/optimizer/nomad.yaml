_target_: lowbudget.optimizers.nomad.Nomad
about:
  summary: "NOMAD's mesh search, for constraints and whole numbers"
  family: local
  start: The centre; a step of a tenth of the box, 1 without one
  paper: null
  reference: Audet et al. 2022
  note: "Its library is under the LGPL. It has no choices, so it searches a choice by its position."
  seconds: 1.0e-2
