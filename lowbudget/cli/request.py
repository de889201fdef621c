"""From a command line to what it asks for: settings, and the values of each swept key."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from omegaconf import MISSING, DictConfig, OmegaConf, open_dict

from lowbudget.campaign.spec import DEFAULT_BUDGET
from lowbudget.cli.arguments import TEXT_KEYS, Call, values_of
from lowbudget.cli.composer import Composer, composer, explained, literal, plain
from lowbudget.cli.environment import shown
from lowbudget.cli.exclusions import Exclusion, rules_of
from lowbudget.cli.keys import with_environment
from lowbudget.cli.root import AXES, COMPONENTS, KNOWN_KEYS, SETTINGS, compose_root, folders_of, split
from lowbudget.components import catalog
from lowbudget.components.contracts import Optimizer
from lowbudget.components.environment import with_numbers
from lowbudget.components.options import accepts
from lowbudget.core.errors import UsageError, unknown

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
    states_budget: bool
    """If false, a time limit lifts it."""


def request_of(call: Call) -> Request:
    with composer(folders_of(call)) as configs:
        return compose_request(configs, call)


def compose_request(configs: Composer, call: Call) -> Request:
    """Hydra composes the root once, and each of the user's own files once: never each run."""
    fixed, texts = split(configs, call)
    root = compose_root(configs, call, fixed)
    params = plain(root.hydra.sweeper.params) or {}
    new = call.added | {key.lstrip("+") for key in params if key.startswith("+")}
    texts = {key.lstrip("+"): value for key, value in params.items()} | texts
    swept = {key: _listed(key, value, partial(configs.names, key)) for key, value in texts.items()}
    swept |= call.values
    everything = repr(swept)
    values = {key: swept.pop(key) for key in list(swept) if key.startswith(("optimizer.", "problem."))}
    states_budget = "budget" in swept
    numbers = {key: swept.pop(key, []) or _listed(key, plain(root)[key]) for key in ("budget", "seed")}
    names = {group: swept.pop(group, [root.hydra.runtime.choices[group]]) for group in COMPONENTS}
    options = _options(configs, names, fixed)
    for key, given in swept.items():
        if key in new and _is_users_own(key, options, everything + repr(options)):
            _add(root, key, given)
        else:
            _set(root, key, given, options)
    _put_choices(root, options, values)
    for key, given in numbers.items():
        values[key] = _numbers(configs, key, [each for item in given for each in _read(root, key, item)])
        root[key] = values[key][0] if len(values[key]) == 1 else MISSING
    for key in SETTINGS:
        if key not in TEXT_KEYS and OmegaConf.is_interpolation(root, key):
            _set(root, key, _listed(key, _resolved(root, key)), options)
    added = with_numbers("", {str(key): shown(root, str(key)) for key in root if key not in KNOWN_KEYS})
    rules = rules_of(plain(root.exclude, resolve=True), configs.names)
    if root.time_limit and not states_budget:  # An experiment may state it.
        states_budget = values["budget"] != [DEFAULT_BUDGET] or "budget" in configs.compose(
            [*fixed, "~budget"]
        )
    return Request(root, options, values, rules, added, fixed, states_budget)


def _listed(key: str, value: Any, names: Callable[[], list[str]] = list) -> list[Any]:
    """Text is read as if typed. YAML has already read a file's numbers and lists."""
    return values_of(key, value, names) if isinstance(value, str) else [value]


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
    valid = [*SETTINGS, *(f"wandb.{name}" for name in root.wandb)]
    if key not in valid:
        raise _unknown_key(key, valid, options)
    if len(values) > 1 and key != "wandb.tags":
        raise UsageError(f"{key} cannot be swept. Give one value.")
    value: Any = values if len(values) > 1 else values[0]
    with explained():
        OmegaConf.update(root, key, literal(value) if key in TEXT_KEYS else value, merge=False)


def _is_users_own(key: str, options: dict[str, list[ConfigFile]], everything: str) -> bool:
    """`+maximize=true` is rather an option without its group, unless something refers to it."""
    name = key.partition(".")[0]
    if name in KNOWN_KEYS or not re.fullmatch(r"[\w.-]+", key):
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
            shared = MISSING if more else literal(value) if key in TEXT_KEYS else value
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
        for name in dict.fromkeys(_found(group, with_environment(group, str(name)), valid) for name in given):
            defaults = configs.read(group, name)
            with explained():
                config = plain(OmegaConf.merge(defaults, common[group])) if group in common else defaults
            options[group].append(ConfigFile(name, defaults, config))
    return options


def _found(group: str, name: str, valid: list[str]) -> str:
    """A user's own code is no config file, so it is told which one takes it."""
    if any(each.startswith(f"{name}/") for each in valid):
        raise UsageError(f"{name} is a suite of problems. For all of them, write '{group}=glob({name}/*)'.")
    if ":" in name or name.endswith(".py"):
        target = name if ":" in name else f"{name}:FUNCTION"
        raise UsageError(f"For your own code, write {group}={OWN_CODE[group][0]} {group}.target={target}.")
    if group == "problem" and name.startswith(("./", "/")):
        raise UsageError(f"For your own program, write problem=command problem.command={name}.")
    return catalog.find(group, name, valid)
