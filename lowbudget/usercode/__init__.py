"""The user's own code: loading it, and hints of whether it has changed."""
