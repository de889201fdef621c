_target_: lowbudget.problems.gym.problem.AnyEnvironment
about:
  summary: Any gymnasium environment, your own included
env_id: ??? # Name-v0, or module:Name-v0
neural_factor: 1 # hidden units for each input
protocol: paired # or noisy
scale: 1.0 # multiplies the weights
max_steps: null # the registered limit
env_kwargs: null # for gymnasium.make, as in '{is_slippery:false}'
