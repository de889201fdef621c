"""Hydra's flags, as argparse takes them. `main` needs them too, and must not import Hydra for `--help`."""

from collections.abc import Iterator, Sequence
from typing import Any

FLAGS: dict[tuple[str, ...], dict[str, Any]] = {
    ("-m", "--multirun", "-r", "--run"): {"action": "store_true"},  # the values alone decide
    ("-cd", "--config-dir"): {"action": "append", "default": []},
    ("-c", "--cfg"): {"choices": ["job", "hydra", "all"]},
    ("-p", "--package"): {},
    ("--resolve",): {"action": "store_true"},
}


def bare_words(arguments: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Each word that is no key, no flag and no flag's value, after the word before it."""
    for before, word in zip(["", *arguments], arguments, strict=False):
        if "=" not in word and not word.startswith(("-", "~")) and not _takes_value(before):
            yield before, word


def _takes_value(word: str) -> bool:
    return any(word in names and options.get("action") != "store_true" for names, options in FLAGS.items())
