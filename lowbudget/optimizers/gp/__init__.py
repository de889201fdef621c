"""The Gaussian process that our own optimizers share, in NumPy and SciPy.

Equation numbers are those of Rasmussen and Williams, "Gaussian Processes for Machine Learning" (2006).
"""
