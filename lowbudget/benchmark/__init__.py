"""Carrying out runs: one in this process, many in workers, or on a cluster."""
