"""Policy search: tuning the weights of a small neural controller on a Gym environment."""

from lowbudget.core.suite import GYM

SUITE = GYM
