_target_: lowbudget.problems.fit.problem.Fit
about:
  summary: The cracking of gas oil
  seconds: 1.0e-3
task: ode_gas_oil
instance: null # seed + 1
