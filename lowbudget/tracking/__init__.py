"""Copies of a store's results for Weights & Biases. docs/wandb-contents.md says what is logged."""
