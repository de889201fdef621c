_target_: lowbudget.optimizers.scipy.LeastSquares
about:
  summary: "Gauss-Newton steps on finite differences; only for fits"
  family: local
  start: The centre; radius 2 in a box, 1 without one
  paper: null
  reference: Voglis and Lagaris 2004
  note: "SciPy's default is `optimizer.method=trf`, which is slower to start on `fit/`."
  seconds: 2.0e-4
method: dogbox # Or trf.
step: null # The first radius: 2 in a box, which is [-5, 5], and 1 without one.
