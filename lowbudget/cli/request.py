"""From a command line to what it asks for: settings, and the values of each swept key."""

from dataclasses import dataclass
from functools import partial
from typing import Any

from omegaconf import DictConfig, OmegaConf

from lowbudget.cli.arguments import TEXT_KEYS, Call, values_of
from lowbudget.cli.composer import Composer, composer, explained, plain
from lowbudget.cli.exclusions import Exclusion, rules_of
from lowbudget.core import catalog
from lowbudget.core.component import Optimizer
from lowbudget.core.errors import UsageError, unknown
from lowbudget.core.options import accepts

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


def request_of(call: Call) -> Request:
    """Hydra composes the root once, and each of the user's own files once: never each run."""
    with composer(call.config_dirs) as configs:
        texts = dict(call.overrides)
        fixed = [
            _hydra_override(configs, call, key, texts.pop(key)) for key in list(texts) if _is_for_hydra(key)
        ]
        _check_launcher_keys(configs, fixed)
        root = configs.compose(fixed)
        _check_top_level(root)
        texts = {
            key: _as_text(value) for key, value in (plain(root.hydra.sweeper.params) or {}).items()
        } | texts
        swept = {key: values_of(key, text, partial(configs.names, key)) for key, text in texts.items()}
        values = {key: swept.pop(key) for key in list(swept) if key.startswith(("optimizer.", "problem."))}
        for key in ("budget", "seed"):
            values[key] = _numbers(configs, key, swept.pop(key, []) or _listed(key, plain(root[key])))
        names = {group: swept.pop(group, [root.hydra.runtime.choices[group]]) for group in _COMPONENTS}
        options = _options(configs, names, fixed)
        for key, given in swept.items():
            _set(root, key, given, options)
        rules = rules_of(plain(root.exclude), configs.names)
        return Request(root, options, values, rules)


def _is_for_hydra(key: str) -> bool:
    return key in ("experiment", "wandb") or key.startswith(("hydra/", "hydra."))


def _hydra_override(configs: Composer, call: Call, key: str, text: str) -> str:
    if len(values_of(key, text, partial(configs.names, key))) > 1:
        raise UsageError(f"{key}={text} cannot be swept. Give one value.")
    if key in ("experiment", "wandb"):
        return f"{key}='{catalog.find(key, text, configs.names(key))}'"
    return f"{'++' if key in call.added and '/' not in key else ''}{key}={text}"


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


def _check_top_level(root: DictConfig) -> None:
    valid = (*AXES, *_settings(), "wandb", "hydra")
    if "experiment" in root:
        raise UsageError("An experiment's file must start with the line: # @package _global_")
    if strange := [str(key) for key in root if key not in valid]:
        raise unknown("key in the config", strange[0], valid)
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
        OmegaConf.update(root, key, value.replace("${", r"\${") if key in TEXT_KEYS else value, merge=False)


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
    experiment = [override for override in fixed if override.startswith("experiment=")]
    # With both groups left out, what remains of them is what the experiment sets for every choice.
    common = plain(configs.compose([*experiment, "~optimizer", "~problem"])) if experiment else {}
    options: dict[str, list[ConfigFile]] = {group: [] for group in names}
    for group, given in names.items():
        valid = configs.names(group)
        for name in dict.fromkeys(catalog.find(group, str(name), valid) for name in given):
            defaults = configs.read(group, name)
            with explained():
                config = plain(OmegaConf.merge(defaults, common[group])) if group in common else defaults
            options[group].append(ConfigFile(name, defaults, config))
    return options
