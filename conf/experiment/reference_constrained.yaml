# @package _global_
# The shipped cases with constraints, for the optimizer that you name
hydra:
  sweeper:
    params:
      # Each objective with 1, 3 and 9 constraints
      problem: >-
        constrained/f1,constrained/f2,constrained/f3,
        constrained/f7,constrained/f8,constrained/f9,
        constrained/f13,constrained/f14,constrained/f15,
        constrained/f19,constrained/f20,constrained/f21,
        constrained/f25,constrained/f26,constrained/f27,
        constrained/f31,constrained/f32,constrained/f33,
        constrained/f37,constrained/f38,constrained/f39,
        constrained/f43,constrained/f44,constrained/f45,
        constrained/f49,constrained/f50,constrained/f51
      problem.dim: 5,10
      budget: 20,40,80
      seed: range(3)
