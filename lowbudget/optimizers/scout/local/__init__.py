"""The model around the best point and its trust region, which the loop and the proposals share."""
