_target_: lowbudget.problems.gym.problem.PaperTask
about:
  summary: Swing a two-link arm above a line
task: acrobot-v1
neural_factor: 1 # hidden units for each input
protocol: paired # or noisy
scale: 1.0 # multiplies the weights
compiled: true # false steps gymnasium
