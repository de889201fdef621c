"""The parts of `problem=command`: giving a user's program its point, running it, and reading its prints."""
