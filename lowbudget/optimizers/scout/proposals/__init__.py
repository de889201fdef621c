"""The next point for any history. Begin with `planning.py`."""
