"""The time and the memory of every feature, through every interface. `__main__` says how to run it."""
