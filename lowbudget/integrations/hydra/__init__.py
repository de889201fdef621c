"""The work of `hydra/sweeper=lowbudget`. The part that Hydra finds is in `hydra_plugins/`."""
