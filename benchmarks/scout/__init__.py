"""Scout against its rivals, and against itself without each of its parts. See `__main__.py`."""
