"""`problem.variables` and `problem.constraints`, as typed on the command line or written in YAML."""

import re
from functools import cache
from typing import Any

from hydra._internal.grammar.functions import Functions
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.errors import HydraException

from lowbudget.cli.arguments import as_typed, grammar_fault, to_ascii
from lowbudget.components.environment import filled, with_choices_kept
from lowbudget.core.errors import UsageError
from lowbudget.core.variables import Choice, Float, Int, Variable

_QUOTED = r"""(?:'[^']*'|"[^"]*")"""
_FORMS = "[low,high], float(low,high), log(low,high), int(low,high) or choice(a,b)"


def spelled_out(config: dict[str, Any]) -> dict[str, Any]:
    """A problem's config, with its variables and constraints as lists."""
    config = dict(config)
    if config.get("variables") is not None:
        config["variables"] = _variables(config["variables"])
    if isinstance(config.get("constraints"), str):
        config["constraints"] = _split(filled(config["constraints"]))
    return config


def _variables(given: Any) -> Any:
    variables = _parsed("problem.variables", given) if isinstance(given, str) else given
    if not isinstance(variables, dict):
        return variables
    for name, each in variables.items():
        if isinstance(each, str) and each.count("(") > each.count(")"):
            raise UsageError(
                f"The variable '{name}' was cut at a comma, as '{each}'. Inside braces, YAML ends a value "
                "at each comma. Write one variable a line, or put the value in quotes."
            )
    return {name: _variable(name, each) for name, each in variables.items()}


def _variable(name: str, given: Any) -> Any:
    variable = _parsed(f"the variable '{name}'", given) if isinstance(given, str) else given
    if not isinstance(variable, list | Variable):
        raise UsageError(f"The variable '{name}' must be {_FORMS}, not {given!r}.")
    return variable.described() if isinstance(variable, Variable) else variable


def _parsed(subject: str, text: str) -> Any:
    try:
        return as_typed(_parser().parse_override(f"key={to_ascii(with_choices_kept(text))}").value())
    except HydraException as error:
        raise UsageError(
            f"Cannot read {subject}, {text}: {grammar_fault(text, error)}. A variable is {_FORMS}."
        ) from None


@cache
def _parser() -> OverridesParser:
    def real(low: Any, high: Any, log: Any = False, step: Any = None, when: Any = None) -> Variable:
        return Float(low, high, log, step, when=as_typed(when))

    def logarithmic(low: Any, high: Any, step: Any = None, when: Any = None) -> Variable:
        return real(low, high, True, step, when)

    def whole(low: Any, high: Any, log: Any = False, step: Any = 1, when: Any = None) -> Variable:
        return Int(low, high, log, step, when=as_typed(when))

    def choice(*values: Any, ordered: Any = False, when: Any = None) -> Variable:
        return Choice(*as_typed(list(values)), ordered=ordered, when=as_typed(when))

    functions = Functions()
    table: dict[str, Any] = {"float": real, "log": logarithmic, "int": whole, "choice": choice}
    for name, function in table.items():
        functions.register(name, function)
    return OverridesParser(functions)


def _split(text: str) -> list[str]:
    """Hydra's grammar has no `<`, so the list is split here, at the commas outside brackets and quotes."""
    text = text.strip()
    inner = text[1:-1] if text.startswith("[") and text.endswith("]") else text
    parts, depth = [""], 0
    for piece in re.findall(rf"{_QUOTED}|.", inner, re.DOTALL):
        depth += (piece in ("(", "[")) - (piece in (")", "]"))
        if piece == "," and not depth:
            parts.append("")
        else:
            parts[-1] += piece
    texts = [part.strip() for part in parts if part.strip()]
    return [each[1:-1] if re.fullmatch(_QUOTED, each) else each for each in texts]
