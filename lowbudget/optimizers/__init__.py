"""The optimizers: one module for each library, and our own.

A run counts, clips, times and records evaluations. It restarts an optimizer that returns early, ignores its
warnings, and gives it a private, seeded copy of NumPy's global generator. The rest is the adapter's:

- Import the library inside the methods, and name its modules in `libraries`, so that no clock counts them.
  One that is not in the plain install also needs an extra in pyproject.toml.
- Seed it with `library_seed(rng)`. No point may depend on the clock or on PYTHONHASHSEED, since a killed
  run is resumed by replaying its history.
- Give a library that has its own loop `until_spent(objective)`, or `for_a_surrogate(objective)` if it fits
  a Gaussian process to all values. `asktell` serves one that works by ask and tell.
- Begin at `start(objective, rng)`, which is a new point after each restart.
- Wrap a library that logs, or needs a patch, in `Silence` or `Replaced`. Each work-around has a test that
  fails without it.
- The user's function runs inside `objective(...)`. Call that on the thread that called `minimize`, and
  never across a change of the output streams, the logging, the working folder or torch's generator.

`core.component.Optimizer` describes what else an adapter can declare.
"""
