_target_: lowbudget.problems.mixture.problem.Blend
about:
  summary: A colour to match with 6 pigments
  seconds: 1.0e-3
task: paint
instance: null # seed + 1
