# @package _global_
# The paper's Gym study with tiny networks (its Figs. 3 and 4)
hydra:
  sweeper:
    params:
      optimizer: >-
        ax, bo, cma, cobyla, de, diagonalcma, geneticde, hyperopt, lamcts_turbo, metamodel,
        metarecentering, metatunerecentering, multicma, multiscalecma, ngopt16rl, oneplusone, pso,
        qorandomsearch, rotatedtwopointsde, sdiagonalcma, specialrl
      problem: glob(gym/*,exclude=[*acrobot*,*lunar*])
      problem.neural_factor: 1
      budget: 25,50,100,200,400
      seed: paper_gym
