"""Every flag of the command line. `main` reads them too, and must not import Hydra for `--help`."""

from collections.abc import Iterator, Sequence
from typing import Any

from lowbudget.core.errors import UsageError, unknown

HELP, VERSION, CFG, INFO = ("-h", "--help"), ("--version",), ("-c", "--cfg"), ("-i", "--info")
TOPICS = ("all", "config", "defaults", "defaults-tree", "plugins", "searchpath")
FLAGS: dict[tuple[str, ...], dict[str, Any]] = {
    ("-m", "--multirun"): {"action": "store_true"},
    ("-r", "--run"): {"action": "store_true"},
    ("-cd", "--config-dir"): {"action": "append", "default": []},
    CFG: {"choices": ["job", "hydra", "all"]},
    ("-p", "--package"): {},
    ("--resolve",): {"action": "store_true"},
    INFO: {"choices": TOPICS},
}
"""Hydra's flags, as argparse takes them."""
REFUSED = {
    ("-cp", "--config-path"): "Add your folder to lowbudget's own with --config-dir DIR.",
    ("-cn", "--config-name"): "Put the file in DIR/experiment/, and add --config-dir DIR experiment=NAME.",
    ("-sc", "--shell-completion"): "`lowbudget list` shows the names, and --cfg job the keys.",
    ("--hydra-help",): "Use --help, or --cfg hydra for Hydra's own keys.",
    ("--experimental-rerun",): "Repeat the command, with force=true to run again what is stored.",
}
"""Hydra's other flags, each with what to do in its place."""


def has_flag(arguments: Sequence[str], names: Sequence[str]) -> bool:
    return any(word.partition("=")[0] in names for word in arguments)


def unknown_flag(word: str) -> UsageError:
    name = word.partition("=")[0]
    error = unknown("flag", name, [names[-1] for names in (*FLAGS, HELP, VERSION)])
    if "Did you mean" in str(error) or not name.startswith("--"):
        return error
    return UsageError(f"Unknown flag '{name}'. A setting has no dashes: {name[2:]}=VALUE. --help lists them.")


def bare_words(arguments: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Each word that is no key, no flag and no flag's value, after the word before it."""
    for before, word in zip(["", *arguments], arguments, strict=False):
        if "=" not in word and not word.startswith(("-", "~")) and not _takes_value(before):
            yield before, word


def _takes_value(word: str) -> bool:
    return any(word in names and options.get("action") != "store_true" for names, options in FLAGS.items())
