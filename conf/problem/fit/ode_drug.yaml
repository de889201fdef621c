_target_: lowbudget.problems.fit.problem.Fit
about:
  summary: A drug in the blood and the tissue
  seconds: 1.0e-3
task: ode_drug
instance: null # seed + 1
