"""Hydra's flags, as argparse takes them. `main` needs them too, and must not import Hydra for `--help`."""

from typing import Any

FLAGS: dict[tuple[str, ...], dict[str, Any]] = {
    ("-m", "--multirun", "-r", "--run"): {"action": "store_true"},  # the values alone decide
    ("-cd", "--config-dir"): {"action": "append", "default": []},
    ("-c", "--cfg"): {"choices": ["job", "hydra", "all"]},
    ("-p", "--package"): {},
    ("--resolve",): {"action": "store_true"},
}


def takes_value(word: str) -> bool:
    return any(word in names and options.get("action") != "store_true" for names, options in FLAGS.items())
