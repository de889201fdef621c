_target_: lowbudget.problems.gym.problem.PaperTask
about:
  summary: Balance a pole for 500 steps
task: cartpole-v1
neural_factor: 1 # hidden units for each input
protocol: paired # or noisy
scale: 1.0 # multiplies the weights
compiled: true # false steps gymnasium
