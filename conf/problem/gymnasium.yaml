_target_: lowbudget.problems.gym.problem.AnyEnvironment
about:
  summary: Any gymnasium environment, your own included
env_id: ??? # a Gym environment, as `Name-v0`, or `module:Name-v0` if that module registers it
neural_factor: 1 # the controller's hidden units for each input
protocol: paired # `paired` plays one episode throughout, and `noisy` a new one each time
scale: 1.0 # the factor on the controller's weights
max_steps: null # the steps of an episode, by default the registered limit
env_kwargs: null # arguments for `gymnasium.make`, as in `{is_slippery:false}`
