"""The values and contracts that every other package builds on."""
