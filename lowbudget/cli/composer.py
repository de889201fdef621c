"""Composing configs with Hydra, from our folder, the user's, and those of installed packages."""

import re
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from importlib import metadata, resources
from pathlib import Path
from typing import Any, cast

import hydra
import yaml
from hydra.errors import HydraException, MissingConfigException
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import InterpolationToMissingValueError, OmegaConfBaseException

from lowbudget.cli.arguments import quoted
from lowbudget.components import catalog
from lowbudget.components.environment import in_texts
from lowbudget.core.errors import UsageError, describe, unknown

ENTRY_POINTS = "lowbudget.configs"
"""An entry point in this group names a package that is laid out like `conf/`."""

# Hydra's logging is not used, and these are a third of the cost of composing.
_NO_LOGGING = ["~hydra/job_logging", "~hydra/hydra_logging", "~hydra/help", "~hydra/hydra_help"]
_LATE_HEADER = re.compile(r"\A((?:[ \t]*(?:#.*|---.*|%.*)?\n)*?)[ \t]*(#[ \t]*@package[ \t]+\S+).*\n")


@dataclass(frozen=True)
class Composer:
    added: Path
    """A folder with copies of all the configs that are not ours."""
    folders: list[Path]
    """Where they came from. Hydra finds any groups of the user's own there."""

    @property
    def search_path(self) -> str:
        places = (quoted(f"file://{folder}") for folder in (self.added, *self.folders))
        return f"hydra.searchpath=[{','.join(places)}]"

    def has_group(self, name: str) -> bool:
        """Whether the user has a config group that we do not know."""
        files = (file for folder in self.folders for file in (folder / name).glob("*.yaml"))
        return name not in catalog.groups() and any(files)

    def names(self, group: str) -> list[str]:
        return catalog.names(group) + catalog.names(group, self.added)

    def read(self, group: str, name: str) -> dict[str, Any]:
        """An optimizer's or a problem's keys. A user's file may build on others, so Hydra composes it."""
        if (self.added / group / f"{name}.yaml").is_file():
            return plain(self.compose([f"{group}='{name}'"]).get(group, {}))
        return catalog.read(group, name)

    def compose(self, overrides: Sequence[str]) -> DictConfig:
        left_out = [] if self.folders else _NO_LOGGING  # a user's file may refer to them
        with explained():
            try:
                config = hydra.compose(
                    "config", [*overrides, self.search_path, *left_out], return_hydra_config=True
                )
            except KeyError as error:
                if isinstance(error, OmegaConfBaseException):
                    raise
                raise UsageError(f"hydra.job.env_copy names {error}, which is not set.") from None
        for name in config.hydra.job.env_copy:  # Hydra has put in the values, which job files would then hold
            config.hydra.job.env_set[name] = f"${{oc.env:{name}}}"
        return config


@contextmanager
def composer(config_dirs: Sequence[str]) -> Iterator[Composer]:
    """`config_dirs` are folders, or entries of a search path such as `file://conf` and `pkg://lab.conf`."""
    found = [*_package_folders(), *map(_user_folder, config_dirs)]
    folders = list(dict.fromkeys(folder.resolve() for folder in found if folder.resolve() != catalog.CONF))
    with (
        tempfile.TemporaryDirectory() as added,
        hydra.initialize_config_dir(str(catalog.CONF), version_base="1.3"),
    ):
        _gather(folders, Path(added))
        yield Composer(Path(added), folders)


def plain(node: Any, resolve: bool = False) -> Any:
    """A config as dicts and lists."""
    with explained():
        return OmegaConf.to_container(node, resolve=resolve) if OmegaConf.is_config(node) else node


def leaves(config: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Each value of nested dicts, after its key with dots."""
    for name, value in config.items():
        if isinstance(value, Mapping):
            yield from leaves(value, f"{prefix}{name}.")
        else:
            yield f"{prefix}{name}", value


def literal(value: Any) -> Any:
    """A copy of a value in whose text OmegaConf finds nothing to resolve."""
    return in_texts(lambda text: re.sub(r"(\\*)\$\{", r"\1\1\\${", text), value)


@contextmanager
def explained() -> Iterator[None]:
    """Cut the errors of Hydra and OmegaConf down to their cause."""
    try:
        yield
    except MissingConfigException as error:
        group, _, name = str(error.missing_cfg_file).rpartition("/")
        if error.options:
            raise unknown(group, name, error.options) from error
        raise UsageError(str(error).splitlines()[0]) from error
    except InterpolationToMissingValueError as error:
        cause = str(error).splitlines()[0].rpartition(": ")[2]
        raise UsageError(
            f"{error.full_key} refers to {cause}, which has no one value for all runs."
        ) from error
    except (HydraException, OmegaConfBaseException) as error:
        lines = [line.strip() for line in f"{error}\n{error.__cause__ or ''}".splitlines() if line.strip()]
        raise UsageError(": ".join(line.rstrip(".:") for line in lines[:2]) + ".") from error


def _user_folder(text: str) -> Path:
    if text.startswith("pkg://"):
        return _package_folder(text.removeprefix("pkg://").replace("/", "."))
    folder = Path(text.removeprefix("file://")).expanduser()
    if not folder.is_dir():
        raise UsageError(f"{text} is not a folder, so no configs can be read from it.")
    return folder


def _package_folders() -> list[Path]:
    return [_package_folder(entry.module) for entry in metadata.entry_points(group=ENTRY_POINTS)]


def _package_folder(module: str) -> Path:
    try:
        return cast(Path, resources.files(module) / "config.yaml").parent
    except Exception as error:  # importing a stranger's package can raise anything
        raise UsageError(f"The config package {module} cannot be imported: {describe(error)}") from error


def _gather(folders: Sequence[Path], added: Path) -> None:
    """Copy the files with `# @package` first: Hydra misses it after a byte order mark, a comment or ---."""
    groups = sorted({*catalog.groups(), "hydra"})
    taken = {
        f"{group}/{name}".lower(): "one of lowbudget's own"
        for group in groups
        for name in catalog.names(group)
    }
    for folder in folders:
        for file in [file for group in groups for file in sorted((folder / group).rglob("[!.]*.y*ml"))]:
            name = file.relative_to(folder).with_suffix("").as_posix()
            if name.lower() in taken:
                raise UsageError(f"{file} has the same name as {taken[name.lower()]}. Rename the file.")
            taken[name.lower()] = str(file)
            copy = added / f"{name}.yaml"
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_text(_LATE_HEADER.sub(r"\2\n\1", _checked_text(file)), encoding="utf-8")


def _checked_text(file: Path) -> str:
    try:
        text = file.read_text(encoding="utf-8-sig")
        if not isinstance(OmegaConf.create(text), DictConfig):
            raise UsageError(f"{file} must hold keys and values, not a list.")
        for token in yaml.scan(text):
            if (
                isinstance(token, yaml.ScalarToken)
                and token.plain
                and re.fullmatch(r"[-+]?0\d+", token.value)
            ):
                place = f"{file}, line {token.start_mark.line + 1}"
                raise UsageError(f"{place}: YAML would read {token.value} as octal. Drop the leading zero.")
    except UnicodeDecodeError:
        raise UsageError(f"{file} is not UTF-8 text. Save it as UTF-8.") from None
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise UsageError(f"{file}{line} is not valid YAML: {error.problem}.") from None
    except (OSError, yaml.YAMLError, OmegaConfBaseException) as error:
        raise UsageError(f"Cannot read {file}: {describe(error).splitlines()[0]}") from None
    return text
