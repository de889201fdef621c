"""The only code that imports wandb. It runs in a process of its own, which `tracking.client` starts."""
