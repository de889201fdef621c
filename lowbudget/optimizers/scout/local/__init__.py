"""The model around the best point, and its trust region."""
