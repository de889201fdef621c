"""Optimizers and problems as configs describe them: their contracts, options and identities."""
