"""The outside libraries that optimizers and problems need."""

from dataclasses import dataclass
from functools import cache
from importlib import import_module, metadata

from lowbudget.core.errors import UsageError


@dataclass(frozen=True)
class Library:
    """A distribution, the modules of it that a run uses, and the extra that installs it."""

    name: str
    modules: tuple[str, ...] = ()
    extra: str | None = None

    @property
    def version(self) -> str | None:
        """The installed version, found without importing the library."""
        return installed_version(self.name)

    @property
    def install_command(self) -> str:
        return f"pip install '.[{self.extra}]'" if self.extra else f"pip install {self.name}"

    def require(self, user: str) -> None:
        if self.version is None:
            raise UsageError(
                f"{user} needs {self.name}, which is not installed. "
                f"In a clone of lowbudget, run: {self.install_command}"
            )

    def load(self) -> None:
        """Import the modules, so that a run's clock does not count that."""
        for module in self.modules:
            import_module(module)


@cache
def installed_version(distribution: str) -> str | None:
    try:
        return metadata.version(distribution)
    except metadata.PackageNotFoundError:
        return None
