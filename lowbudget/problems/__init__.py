"""The problems: BBOB, Gym policy search, and the user's function or command."""
