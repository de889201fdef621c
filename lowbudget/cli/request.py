"""From a command line to what it asks for: settings, and the values of each swept key."""

import re
from dataclasses import dataclass
from functools import partial
from typing import Any

from hydra.core.hydra_config import HydraConfig
from omegaconf import MISSING, DictConfig, OmegaConf, open_dict

from lowbudget.cli import hydra_keys
from lowbudget.cli.arguments import TEXT_KEYS, Call, quoted, values_of
from lowbudget.cli.composer import Composer, composer, explained, plain
from lowbudget.cli.exclusions import Exclusion, rules_of
from lowbudget.cli.keys import with_environment
from lowbudget.core import catalog
from lowbudget.core.component import Optimizer
from lowbudget.core.errors import UsageError, unknown
from lowbudget.core.options import accepts

_SEARCH_PATH = "hydra.searchpath"
_COMPONENTS = ("optimizer", "problem")
AXES = (*_COMPONENTS, "budget", "seed")
OWN_CODE = {"optimizer": ("custom",), "problem": ("function", "command")}
"""The files through which users bring their own code."""


@dataclass(frozen=True)
class ConfigFile:
    """One file of the group `optimizer` or `problem`. Its interpolations are not resolved yet."""

    name: str
    defaults: dict[str, Any]
    config: dict[str, Any]
    """The defaults, with what the experiment sets."""


@dataclass(frozen=True)
class Request:
    root: DictConfig
    """The composed config, with the settings overridden."""
    options: dict[str, list[ConfigFile]]
    """The optimizers and the problems."""
    values: dict[str, list[Any]]
    """The values of `budget`, `seed`, and each given `optimizer.KEY` and `problem.KEY`."""
    exclusions: list[Exclusion]
    added: dict[str, Any]
    """The user's own keys, such as `+note=pilot`, resolved. They change no run, but are stored with it."""
    fixed: list[str]
    """The overrides that Hydra composed."""


def request_of(call: Call) -> Request:
    with composer(folders_of(call)) as configs:
        return compose_request(configs, call)


def folders_of(call: Call) -> list[str]:
    """Those of `--config-dir` and of `hydra.searchpath`."""
    paths, *more = values_of(_SEARCH_PATH, call.overrides.get(_SEARCH_PATH, "[]"))
    if more or not isinstance(paths, list):
        raise UsageError(f"{_SEARCH_PATH} must be a list, as in '{_SEARCH_PATH}=[file://conf,pkg://lab]'.")
    return [*call.config_dirs, *(with_environment(_SEARCH_PATH, str(path)) for path in paths)]


def compose_request(configs: Composer, call: Call) -> Request:
    """Hydra composes the root once, and each of the user's own files once: never each run."""
    fixed, texts = _split(configs, call)
    root = _root(configs, call, fixed)
    params = plain(root.hydra.sweeper.params) or {}
    new = call.added | {key.lstrip("+") for key in params if key.startswith("+")}
    texts = {key.lstrip("+"): _as_text(value) for key, value in params.items()} | texts
    swept = {key: values_of(key, text, partial(configs.names, key)) for key, text in texts.items()}
    values = {key: swept.pop(key) for key in list(swept) if key.startswith(("optimizer.", "problem."))}
    numbers = {key: swept.pop(key, []) or _listed(key, plain(root)[key]) for key in ("budget", "seed")}
    names = {group: swept.pop(group, [root.hydra.runtime.choices[group]]) for group in _COMPONENTS}
    options = _options(configs, names, fixed)
    for key, given in swept.items():
        if key in new and _is_users_own(key, options, repr([texts, options])):
            _add(root, key, given)
        else:
            _set(root, key, given, options)
    _put_choices(root, options, values)
    for key, given in numbers.items():
        values[key] = _numbers(configs, key, [each for item in given for each in _read(root, key, item)])
        root[key] = values[key][0] if len(values[key]) == 1 else MISSING
    for key in _settings():
        if key not in TEXT_KEYS and OmegaConf.is_interpolation(root, key):
            _set(root, key, _listed(key, _resolved(root, key)), options)
    added = {str(key): _resolved(root, str(key)) for key in root if key not in _known_keys()}
    rules = rules_of(plain(root.exclude, resolve=True), configs.names)
    return Request(root, options, values, rules, added, fixed)


def _split(configs: Composer, call: Call) -> tuple[list[str], dict[str, str]]:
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


def _root(configs: Composer, call: Call, fixed: list[str]) -> DictConfig:
    """What Hydra makes of the files, which `${hydra:...}` refers to from now on."""
    _check_launcher_keys(configs, fixed)
    root = configs.compose(fixed)
    if configs.folders:
        hydra_keys.check_composed(plain(root.hydra), plain(configs.compose([]).hydra))
    _check_top_level(root, configs)
    typed = [f"{'+' * (key in call.added)}{key}={text}" for key, text in call.overrides.items()]
    root.hydra.overrides.task = [
        _literal(each) for each in typed if not each.lstrip("+").startswith(("hydra.", "hydra/"))
    ]
    root.hydra.job.override_dirname = ",".join(sorted(plain(root.hydra.overrides.task)))
    root.hydra.mode = call.mode or root.hydra.mode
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


def _settings() -> list[str]:
    """The keys of our own config.yaml that take one value, such as `workers`."""
    return [key for key in catalog.read(".", "config") if key not in (*AXES, "defaults", "hydra")]


def _known_keys() -> list[str]:
    return [*AXES, *_settings(), "wandb", "hydra"]


def _check_top_level(root: DictConfig, configs: Composer) -> None:
    if "experiment" in root:
        raise UsageError("An experiment's file must have this line above its keys: # @package _global_")
    if strange := [key for key in map(str, root) if key not in _known_keys() and not configs.has_group(key)]:
        error = unknown("key in the config", strange[0], _known_keys())
        raise UsageError(f"{error} A key of your own goes under hydra.sweeper.params, as +{strange[0]}.")
    for group in _COMPONENTS:
        if not isinstance(root[group], DictConfig):
            raise UsageError(
                f"An experiment chooses its {group} under hydra.sweeper.params, or in its defaults."
            )


def _as_text(value: Any) -> str:
    """A value of `hydra.sweeper.params` as it would be typed. YAML has already read its numbers and lists."""
    if isinstance(value, list):
        return f"[{','.join(map(_as_text, value))}]"
    if isinstance(value, dict):
        return f"{{{','.join(f'{key}:{_as_text(item)}' for key, item in value.items())}}}"
    return "null" if value is None else str(value)


def _listed(key: str, value: Any) -> list[Any]:
    return values_of(key, value) if isinstance(value, str) else [value]


def _numbers(configs: Composer, key: str, given: list[Any]) -> list[Any]:
    """Budgets or seeds, with presets and lists spelled out."""
    presets = configs.names(key)
    numbers = []
    for value in given:
        if isinstance(value, str) and value[:1].isalpha() and value.lower() not in ("nan", "inf"):
            if value.lower() not in map(str.lower, presets):
                raise UsageError(
                    f"{key}={value} is neither a whole number nor a preset: {', '.join(presets)}."
                )
            value = plain(configs.compose([f"{key}={catalog.find(key, value, presets)}"])[key])
            value = _listed(key, value) if isinstance(value, str) else value
        numbers += value if isinstance(value, list) else [value]
    if not numbers:
        raise UsageError(f"{key} has no values, so the sweep has no runs.")
    return numbers


def _set(root: DictConfig, key: str, values: list[Any], options: dict[str, list[ConfigFile]]) -> None:
    valid = [*_settings(), *(f"wandb.{name}" for name in root.wandb)]
    if key not in valid:
        raise _unknown_key(key, valid, options)
    if len(values) > 1 and key != "wandb.tags":
        raise UsageError(f"{key} cannot be swept. Give one value.")
    value: Any = values if len(values) > 1 else values[0]
    with explained():
        OmegaConf.update(root, key, _literal(value) if key in TEXT_KEYS else value, merge=False)


def _literal(text: str) -> str:
    """Text in which OmegaConf finds nothing to resolve."""
    return re.sub(r"(\\*)\$\{", r"\1\1\\${", text)


def _is_users_own(key: str, options: dict[str, list[ConfigFile]], everything: str) -> bool:
    """`+maximize=true` is rather an option without its group, unless something refers to it."""
    name = key.partition(".")[0]
    if name in _known_keys() or not re.fullmatch(r"[\w.-]+", key):
        return False
    is_option = any(name in option.config for group in options.values() for option in group)
    return not is_option or name in ("name", "about") or f"${{{key}}}" in everything


def _add(root: DictConfig, key: str, values: list[Any]) -> None:
    if len(values) > 1:
        raise UsageError(f"+{key} cannot be swept, since it is no part of a run. Sweep the option itself.")
    with explained():
        OmegaConf.update(root, key, values[0], merge=False, force_add=True)


def _put_choices(
    root: DictConfig, options: dict[str, list[ConfigFile]], values: dict[str, list[Any]]
) -> None:
    """Let settings refer to what all runs share, as in `wandb.group=dim${problem.dim}`, and to no more."""
    with explained(), open_dict(root):
        root.budget = root.seed = MISSING
        for group, (first, *others) in options.items():
            root[group] = {
                key: value if all(other.config.get(key) == value for other in others) else MISSING
                for key, value in first.config.items()
            }
        for key, (value, *more) in values.items():
            shared = MISSING if more else _literal(value) if key in TEXT_KEYS else value
            OmegaConf.update(root, key, shared, merge=False, force_add=True)


def _resolved(root: DictConfig, key: str) -> Any:
    with explained():
        return plain(root[key], resolve=True)


def _read(root: DictConfig, key: str, value: Any) -> list[Any]:
    """The values that a value stands for. What a variable of the environment holds is read as if typed."""
    if not isinstance(value, str) or "${" not in value:
        return [value]
    with explained():
        root[key] = value
    return _listed(key, _resolved(root, key))


def _unknown_key(key: str, settings: list[str], options: dict[str, list[ConfigFile]]) -> UsageError:
    """It may be an option without its group, as `maximize` is."""
    name = key.partition(".")[0]
    groups = [group for group in options if any(name in option.config for option in options[group])]
    groups = groups or [
        group for group in options if any(name in catalog.read(group, own) for own in OWN_CODE[group])
    ]
    if groups:
        meant = " or ".join(f"'{group}.{key}'" for group in groups)
        return UsageError(f"Unknown key '{key}'. Did you mean {meant}?")
    error = unknown("key", key, [*settings, *AXES, "experiment", "wandb", "problem.dim", "problem.instance"])
    if any(accepts(Optimizer, "optimizer", option.config, name) for option in options["optimizer"]):
        return UsageError(f"{error} For an option of the optimizer, write optimizer.{key}.")
    return error


def _options(configs: Composer, names: dict[str, list[Any]], fixed: list[str]) -> dict[str, list[ConfigFile]]:
    experiment = [override for override in fixed if not override.lstrip("+~").startswith(("hydra", "wandb="))]
    # With both groups left out, what remains of them is what the experiment sets for every choice.
    common = plain(configs.compose([*experiment, "~optimizer", "~problem"])) if experiment else {}
    options: dict[str, list[ConfigFile]] = {group: [] for group in names}
    for group, given in names.items():
        valid = configs.names(group)
        for name in dict.fromkeys(
            catalog.find(group, with_environment(group, str(name)), valid) for name in given
        ):
            defaults = configs.read(group, name)
            with explained():
                config = plain(OmegaConf.merge(defaults, common[group])) if group in common else defaults
            options[group].append(ConfigFile(name, defaults, config))
    return options
