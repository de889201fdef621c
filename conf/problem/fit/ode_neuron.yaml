_target_: lowbudget.problems.fit.problem.Fit
about:
  summary: The spikes of a neuron
  seconds: 1.0e-3
task: ode_neuron
instance: null # seed + 1
