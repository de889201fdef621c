"""Copies of a store's results for Weights & Biases. docs/wandb.md says what is logged."""
