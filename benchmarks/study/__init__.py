"""The study that ships with the package: its pieces, their files, and the docs' tables and figures."""
