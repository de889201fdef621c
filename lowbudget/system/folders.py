"""Telling a project's own folders from those that tools have made in it."""

from pathlib import Path

MANIFEST = ".lowbudget-files"
"""Lists what we have written into a folder, such as a report's."""


def holds_no_input(folder: Path) -> bool:
    """Whether it is hidden, a cache, a virtual environment, or a store."""
    is_cache = folder.name.startswith(".") or folder.name in ("__pycache__", "node_modules")
    return folder.is_dir() and (is_cache or is_store_or_environment(folder))


def is_store_or_environment(folder: Path) -> bool:
    is_store = (folder / "runs").is_dir() and (folder / "sweeps").is_dir()
    return is_store or any((folder / name).exists() for name in ("pyvenv.cfg", "conda-meta"))
