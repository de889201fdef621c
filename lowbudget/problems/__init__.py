"""The problems: a module for each suite, and the user's own function, program or experiment."""
