"""A design as text to paste elsewhere."""

import json
import re
import shlex
from collections.abc import Mapping
from typing import Any

from lowbudget.store.privacy import public_value

_WORD = re.compile(r"(?!(?:true|false|null|inf|nan)$)[a-z_]\w*", re.IGNORECASE | re.ASCII)
"""What Hydra reads as text without quotes."""


def snippets(params: Mapping[str, Any]) -> dict[str, str]:
    """By the name of each form. All have every digit."""
    shown = {name: public_value(name, value) for name, value in params.items()}
    return {
        "Python": repr(shown),
        "JSON": json.dumps(shown, ensure_ascii=False),
        "overrides": shlex.join(f"{name}={_for_hydra(value)}" for name, value in shown.items()),
    }


def _for_hydra(value: Any) -> str:
    if isinstance(value, list | tuple):
        return f"[{','.join(map(_for_hydra, value))}]"
    if not isinstance(value, str):
        return json.dumps(value)
    # Only those backslashes are escapes that come before a quote, the closing one included.
    escaped = re.sub(r'(\\+)(?="|\Z)', r"\1\1", value).replace('"', r"\"")
    return value if _WORD.fullmatch(value) else f'"{escaped}"'
