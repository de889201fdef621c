# @package _global_
# The paper's Gym study at budgets of 800 to 3,200 (its Fig. 6)
hydra:
  sweeper:
    params:
      optimizer: >-
        ax, bo, cma, cobyla, de, diagonalcma, geneticde, hyperopt, lamcts_turbo, metamodel,
        metarecentering, metatunerecentering, multicma, multiscalecma, ngopt16rl, oneplusone, pso,
        qorandomsearch, rotatedtwopointsde, sdiagonalcma, specialrl
      problem: glob(gym/*)
      problem.neural_factor: 1,3
      budget: 800,1600,3200
      seed: paper_gym

exclude:
  - {problem: [gym/acrobot-v1, gym/lunarlandercontinuous-v2], neural_factor: 1}
  - {optimizer: ax, budget: [1600, 3200]}
  - {optimizer: ax, neural_factor: 3}
  - {optimizer: [bo, lamcts_turbo], neural_factor: 3, budget: 3200}
