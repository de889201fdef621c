"""The part of a command line that Hydra itself composes: the files, and its own keys."""

from functools import partial
from typing import Any

from hydra.core.hydra_config import HydraConfig
from omegaconf import DictConfig, OmegaConf, open_dict

from lowbudget.benchmark.keys import DEFAULTS
from lowbudget.cli import hydra_keys
from lowbudget.cli.arguments import Call, as_text, quoted, values_of
from lowbudget.cli.composer import Composer, literal, plain
from lowbudget.cli.keys import with_environment
from lowbudget.components import catalog
from lowbudget.core.errors import UsageError, unknown

COMPONENTS = ("optimizer", "problem")
AXES = (*COMPONENTS, "budget", "seed")
SETTINGS = ("store", "exclude", *DEFAULTS)
"""The top-level keys that take one value."""
KNOWN_KEYS = (*AXES, *SETTINGS, "wandb", "hydra")
_SEARCH_PATH = "hydra.searchpath"


def folders_of(call: Call) -> list[str]:
    """Those of `--config-dir` and of `hydra.searchpath`."""
    paths, *more = values_of(_SEARCH_PATH, call.overrides.get(_SEARCH_PATH, "[]"))
    if more or not isinstance(paths, list):
        raise UsageError(f"{_SEARCH_PATH} must be a list, as in '{_SEARCH_PATH}=[file://conf,pkg://lab]'.")
    return [*call.config_dirs, *(with_environment(_SEARCH_PATH, str(path)) for path in paths)]


def split(configs: Composer, call: Call) -> tuple[list[str], dict[str, str]]:
    """The overrides for Hydra, and the text of the others."""
    fixed = [word for word in call.deleted if hydra_keys.matters(word[1:].partition("=")[0], None)]
    texts = {}
    for key, text in call.overrides.items():
        if key in ("experiment", "wandb"):
            name = _only_value(configs, key, with_environment(key, text))
            fixed.append(f"{key}={quoted(catalog.find(key, str(name), configs.names(key)))}")
        elif key.startswith(("hydra/", "hydra.")):
            if key != _SEARCH_PATH and hydra_keys.matters(key, text):
                _only_value(configs, key, text)
                is_new = key in call.added or key.startswith(("hydra.job.env_set", "hydra.callbacks"))
                fixed.append(f"{'++' if is_new and '/' not in key else ''}{key}={text}")
        elif key in call.added and configs.has_group(key.partition("@")[0]):
            _only_value(configs, key, text)
            fixed.append(f"+{key}={text}")
        else:
            texts[key] = text
    return fixed, texts


def _only_value(configs: Composer, key: str, text: str) -> Any:
    value, *more = values_of(key, text, partial(configs.names, key))
    if more:
        raise UsageError(f"{key}={text} cannot be swept. Give one value.")
    return value


def compose_root(configs: Composer, call: Call, fixed: list[str]) -> DictConfig:
    """What Hydra makes of the files, which `${hydra:...}` refers to from now on."""
    _check_launcher_keys(configs, fixed)
    root = configs.compose(fixed)
    if configs.folders:
        hydra_keys.check_composed(plain(root.hydra), plain(configs.compose([]).hydra))
    _check_top_level(root, configs)
    with open_dict(root):
        root.update({key: DEFAULTS[key] for key in DEFAULTS if key not in list(root)})
    texts = call.overrides | {key: ",".join(map(as_text, values)) for key, values in call.values.items()}
    typed = [f"{'+' * (key in call.added)}{key}={text}" for key, text in texts.items()]
    root.hydra.overrides.task = [
        literal(each) for each in typed if not each.lstrip("+").startswith(("hydra.", "hydra/"))
    ]
    root.hydra.job.override_dirname = ",".join(sorted(plain(root.hydra.overrides.task)))
    OmegaConf.update(root, "hydra.mode", call.mode or root.hydra.mode)
    HydraConfig.instance().set_config(root)
    return root


def _check_launcher_keys(configs: Composer, fixed: list[str]) -> None:
    """Hydra would advise adding a mistyped option, in place of correcting it."""
    keys = [override.partition("=")[0] for override in fixed if override.startswith("hydra.launcher.")]
    if keys:
        launcher = configs.compose(
            [override for override in fixed if "hydra." not in override.partition("=")[0]]
        )
        valid = [f"hydra.launcher.{name}" for name in launcher.hydra.launcher if name != "_target_"]
        if not valid:
            raise UsageError(f"{keys[0]} needs a launcher. Add hydra/launcher=submitit_slurm.")
        if strange := [key for key in keys if ".".join(key.split(".")[:3]) not in valid]:
            raise unknown("option", strange[0], valid)


def _check_top_level(root: DictConfig, configs: Composer) -> None:
    if "experiment" in root:
        raise UsageError("An experiment's file must have this line above its keys: # @package _global_")
    if strange := [key for key in map(str, root) if key not in KNOWN_KEYS and not configs.has_group(key)]:
        error = unknown("key in the config", strange[0], KNOWN_KEYS)
        raise UsageError(f"{error} A key of your own goes under hydra.sweeper.params, as +{strange[0]}.")
    for group in COMPONENTS:
        if not isinstance(root[group], DictConfig):
            raise UsageError(
                f"An experiment chooses its {group} under hydra.sweeper.params, or in its defaults."
            )
