# @package _global_
# The paper's 10 repetitions on Gym.
seed: range(10)
