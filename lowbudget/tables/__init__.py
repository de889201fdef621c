"""Tables that users bring or fill in: earlier data, and the sheets of `ask` and `tell`."""
