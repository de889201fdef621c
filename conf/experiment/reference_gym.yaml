# @package _global_
# The shipped cases on Gym, for the optimizer that you name
hydra:
  sweeper:
    params:
      problem: glob(gym/*)
      problem.neural_factor: 1,3
      problem.protocol: paired,noisy
      problem.scale: 0.1,1,10,100
      budget: 25,50,100,200,400,800,1600,3200
      seed: paper_gym

exclude:
  - {problem: [gym/acrobot-v1, gym/lunarlandercontinuous-v2], neural_factor: 1}
  # The bigger networks, the long budgets, the other scales and the noisy protocol never meet.
  - {neural_factor: 3, seed: "range(3,10)"}
  - {neural_factor: 3, protocol: noisy}
  - {budget: [800, 1600, 3200], seed: "range(3,10)"}
  - {budget: [800, 1600, 3200], neural_factor: 3}
  - {budget: [800, 1600, 3200], protocol: noisy}
  - {scale: [0.1, 10, 100], budget: [25, 50, 200, 400, 800, 1600, 3200]}
  - {scale: [0.1, 10, 100], neural_factor: 3}
  - {scale: [0.1, 10, 100], protocol: noisy}
