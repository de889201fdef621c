"""A design as text to paste elsewhere."""

import json
import shlex
from collections.abc import Mapping
from typing import Any

from lowbudget.problems.programs.placeholders import as_override
from lowbudget.store.privacy import public_value


def snippets(params: Mapping[str, Any]) -> dict[str, str]:
    """By the name of each form. All have every digit."""
    shown = {name: public_value(name, value) for name, value in params.items()}
    return {
        "Python": repr(shown),
        "JSON": json.dumps(shown, ensure_ascii=False),
        "overrides": shlex.join(f"{name}={as_override(value)}" for name, value in shown.items()),
    }
