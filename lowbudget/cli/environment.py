"""Keeping `${oc.env:NAME}` as a reference while a config is resolved, and getting its value to the runs."""

import os
import re
from collections.abc import Iterable, Mapping
from typing import Any

from omegaconf import DictConfig, OmegaConf

from lowbudget.cli.composer import explained, plain
from lowbudget.cli.keys import FROM_ENVIRONMENT, with_environment
from lowbudget.components import environment
from lowbudget.components.environment import CARRIED, REFERENCE, in_texts
from lowbudget.components.spec import RunSpec

_RESOLVER = "lowbudget.reference"
_TOKEN = re.compile(r"(?P<slashes>\\*)\$\{\s*(?P<resolver>[\w.]+(?=\s*:))?|[{}]")
_HAND_ON = ("oc.env", "oc.select")
"""These give a text back as they got it. Any other resolver needs the value itself."""
_SHELL_CODE = ("setup", "teardown")


def _reference(name: str, *default: Any) -> str | None:
    """As `oc.env`, but a variable that is set stays a reference. A default is the user's own text."""
    if name in os.environ:
        typed = "".join(f",{'null' if each is None else each}" for each in default)
        return f"${{oc.env:{name}{'' if re.search('[{}]', typed) else typed}}}"
    if not default:
        raise KeyError(f"Environment variable '{name}' not found")
    return None if default[0] is None else str(default[0])


def deferred(config: Any) -> Any:
    """A copy of an unresolved config, in which OmegaConf will resolve all but those references."""
    if not OmegaConf.has_resolver(_RESOLVER):
        OmegaConf.register_new_resolver(_RESOLVER, _reference)

    def changed(text: str) -> str:
        around: list[str | None] = []

        def token(found: re.Match[str]) -> str:
            if found[0] == "}":
                del around[-1:]
                return "}"
            is_ours = found["resolver"] == "oc.env" and all(each in _HAND_ON for each in around)
            around.append(found["resolver"])
            if not is_ours:
                return found[0]
            slashes = found["slashes"]  # resolving halves them, and filling in does so again
            return slashes * 2 + ("\\${oc.env" if len(slashes) % 2 else f"${{{_RESOLVER}")

        return _TOKEN.sub(token, text) if "oc.env" in text else text

    return in_texts(changed, config)


def with_references(key: str, text: str) -> str:
    """A user's own text, in which each variable that is not set has given way to its default."""
    with_environment(key, text)  # which names one that has none
    return FROM_ENVIRONMENT.sub(lambda found: str(OmegaConf.create(deferred({"it": found[0]})).it), text)


def shown(root: DictConfig, key: str) -> Any:
    """The resolved value of a key, with references for the texts of the environment."""
    with explained():
        whole = plain(root)
        config = OmegaConf.create(deferred(whole)) if "oc.env" in repr(whole) else root
        return plain(OmegaConf.select(config, key, throw_on_missing=True), resolve=True)


def job_variables(root: DictConfig) -> dict[str, str]:
    """Those of `env_set`, with a reference for each whose value is from the environment."""
    return {
        name: f"${{oc.env:{name}}}" if environment.references(value) else value
        for name, value in shown(root, "hydra.job.env_set").items()
    }


def carried_for(root: DictConfig, specs: Iterable[RunSpec], added: Mapping[str, Any]) -> dict[str, str]:
    """The variables through which the runs get what the settings refer to."""
    configured = {each for spec in specs for each in (spec.optimizer, spec.problem)}
    referring = [
        [list(each.environment) for each in configured],
        dict(added),
        job_variables(root),
        shown(root, "hydra.job.env_set"),
        [shown(root, f"hydra.launcher.{key}") for key in _SHELL_CODE if root.hydra.launcher.get(key)],
    ]
    carried = environment.carried(environment.references(referring).values())
    flags = root.hydra.launcher.get("additional_parameters") or {}
    exported = str(os.environ.get("SBATCH_EXPORT") or flags.get("export") or "ALL").split(",")
    if carried and exported[0].upper() != "ALL":  # sbatch would hand on only those that are named
        named = [each for each in exported if each.upper() not in ("NONE", "NIL")]
        carried["SBATCH_EXPORT"] = ",".join([*named, *carried])
    return carried


def labels_of(root: DictConfig) -> dict[str, Any]:
    """The group and the tags of W&B's runs."""
    given = {key: shown(root, f"wandb.{key}") for key in ("group", "tags") if key in root.wandb}
    return dict(environment.with_numbers("", given))


def launcher_options(root: DictConfig) -> dict[str, Any]:
    """Those of `hydra.launcher`. Its lines of shell code get the variable, since they go into a file."""
    options: dict[str, Any] = plain(root.hydra.launcher, resolve=True)
    for key in filter(options.get, _SHELL_CODE):
        options[key] = in_texts(_for_a_shell, shown(root, f"hydra.launcher.{key}"))
    return options


def _for_a_shell(line: str) -> str:
    def variable(found: re.Match[str]) -> str:
        if len(found["slashes"]) % 2:
            return found["whole"]
        unclosed = re.sub(r"""\\.|'[^']*'|"(\\.|[^"\\])*"|(['"]).*""", r"\2", line[: found.start()])
        expansion = f"${{{CARRIED}{found['name']}}}"
        return f"'\"{expansion}\"'" if unclosed.endswith("'") else expansion

    return REFERENCE.sub(variable, line)
