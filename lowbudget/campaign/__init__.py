"""One run: a history, an optimizer that proposes from it, and the loops that evaluate its points."""
