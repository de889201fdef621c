# @package _global_
# The paper's Gym study with bigger networks (its Fig. 5)
hydra:
  sweeper:
    params:
      optimizer: >-
        ax, bo, cma, cobyla, de, diagonalcma, geneticde, hyperopt, lamcts_turbo, metamodel,
        metarecentering, metatunerecentering, multicma, multiscalecma, ngopt16rl, oneplusone, pso,
        qorandomsearch, rotatedtwopointsde, sdiagonalcma, specialrl
      problem: glob(gym/*)
      problem.neural_factor: 3
      budget: 25,50,100,200,400
      seed: paper_gym
