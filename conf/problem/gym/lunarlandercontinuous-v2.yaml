_target_: lowbudget.problems.gym.problem.PaperTask
about:
  summary: Land a spacecraft
task: lunarlandercontinuous-v2
neural_factor: 1 # hidden units for each input
protocol: paired # or noisy
scale: 1.0 # multiplies the weights
