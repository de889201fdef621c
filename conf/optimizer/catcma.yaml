_target_: lowbudget.optimizers.cmaes.CatCma
about:
  summary: "CMA-ES for real numbers, whole numbers and choices together"
  family: evolution strategy
  start: The centre; sigma about a tenth of each range; equal chances for choices
  paper: null
  reference: Hamano et al. 2025
  seconds: 3.0e-4
