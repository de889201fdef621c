"""Noticing that a user's function has changed, so that no history mixes the values of two."""
