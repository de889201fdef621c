_target_: lowbudget.optimizers.ax.Ax
about:
  summary: "Ax's default Gaussian process, on BoTorch"
  family: Bayesian
  start: The centre and 4 Sobol points; Cauchy without a box
  paper: ax, AX
  reference: Bakshy et al. 2018
  note: "The paper called ax.optimize, which is gone; these are the defaults of today's Client, which begin at the centre. optimizer.method=quality needs the extra ax-quality. Its first run with several objectives compiles a part of BoTorch, which takes half a minute."
  seconds: 8.0e-1
n_init: 5 # Points before the first model.
centre: true # Whether the first of them is the centre.
method: fast # Or quality: a fully Bayesian model, which takes far longer and needs the extra ax-quality.
