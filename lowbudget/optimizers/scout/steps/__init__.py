"""The steps that make a point. `planning.py` chooses among them."""
