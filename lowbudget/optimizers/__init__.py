"""The optimizers: one module for each library, and our own."""
