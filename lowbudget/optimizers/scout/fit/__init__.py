"""The steps of a fit, which read each residual. Begin with `plan.py`."""
