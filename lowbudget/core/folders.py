"""Telling a project's own folders from those that tools have made in it."""

from pathlib import Path


def holds_no_input(folder: Path) -> bool:
    """Whether it is hidden, a store, a virtual environment or a cache."""
    is_store = (folder / "runs").is_dir() and (folder / "sweeps").is_dir()
    is_environment = (folder / "pyvenv.cfg").exists() or (folder / "conda-meta").exists()
    is_cache = folder.name.startswith(".") or folder.name in ("__pycache__", "node_modules")
    return folder.is_dir() and (is_store or is_environment or is_cache)
