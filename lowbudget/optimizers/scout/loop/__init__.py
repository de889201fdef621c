"""The loop, for exact values of real numbers that are asked for one at a time. Begin with `search.py`."""
