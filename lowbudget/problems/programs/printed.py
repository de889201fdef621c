"""Reading what a program has printed: one number, `name = value` lines, or a JSON object."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from lowbudget.core.errors import EvaluationError
from lowbudget.core.goal import SECONDS
from lowbudget.core.residuals import list_in
from lowbudget.core.variables import is_number

_COLOUR = re.compile(r"\x1b(\[[0-?]*[ -/]*[@-~]|\(B)")
_NUMBER = re.compile(r"[+-]?((\d+\.?\d*|\.\d+)([ed][+-]?\d+)?|nan|inf(inity)?)", re.IGNORECASE | re.ASCII)
_FORTRAN = re.compile(r"([+-]?\d?\.\d+)([+-]\d{3})", re.ASCII)  # an exponent of three digits loses its E
_WITH_COMMAS = re.compile(r"[+-]?(\d+(\.\d{3})*,\d+([eE][+-]?\d+)?|\d{1,3}(,\d{3})+(\.\d+)?)")
_ECHO = re.compile(r"^(\[1\]|ans\s*=)\s*")  # of R, and of Octave

_LIST_START = re.compile(r"^[ \t]*(?=\[)", re.MULTILINE)
_NAME = r"[^\W\d][\w.:/#@()\[\],-]*"
_NAMED = re.compile(rf"({_NAME})\s*=(?!=)\s*(.+)")
_NEXT_NAME = re.compile(rf"[,;]?\s+(?={_NAME}\s*=)|[,;](?={_NAME}\s*=)")
_SPICE_REMARKS = ("at", "from", "to", "targ", "trig")  # as in `peak = 3.1 at= 2e4`
_SPICE_FAILURE = re.compile(r"\.?meas\w* \w+ (\S+) .*failed!")
_SPICE_MEMORY = re.compile(r"Stack = [\d.]+ \w+\.")
_START = re.compile(r'^[ \t]*(?:(?P<object>\{)(?=\s*")|(?P<line>.*(?:=|failed!).*))', re.MULTILINE)


def plain_text(printed: str) -> str:
    return _COLOUR.sub("", printed).replace("\N{MINUS SIGN}", "-").replace("\r", "\n").strip()


def is_named_output(line: str) -> bool:
    return bool(_NAMED.fullmatch(line)) or line.startswith(("{", '"'))


def read_output(stdout: str, objective: str | None = None, constrained: Sequence[str] = ()) -> object:
    """A number, or the outputs by name. `constrained` has the other outputs that the goal names."""
    text = plain_text(stdout)
    if objective == SECONDS and not constrained:  # Its time will do, so it need print nothing.
        return _checked(named_outputs(text)[0], [SECONDS])
    if not text:
        raise EvaluationError("The program printed nothing")
    last, wanted = text.rpartition("\n")[2].strip(), [*filter(None, [objective]), *constrained]
    alone = lone_number(last)
    if alone is not None and not wanted:
        return alone
    outputs, latest = named_outputs(text)
    if alone is not None and wanted == [SECONDS] and SECONDS not in outputs:
        return alone
    if alone is not None:
        return _checked({"value": alone} | outputs, wanted) if outputs else alone
    numbers = [name for name, value in outputs.items() if is_number(value)]
    if outputs and objective:
        return _checked(outputs, wanted)
    # A log line must not pass for the value of a program that has stopped short of printing that.
    if len(numbers) > 1 or (numbers and numbers[0] in latest):
        return _checked(outputs, wanted)
    shown = f"The program's last line is not one number: {last[:200]!r}"
    usual = "Print the value alone on its last line, or print lines such as `drag = 1.5`"
    hint = f"If {numbers[0]} is the value, set problem.objective={numbers[0]}" if numbers else usual
    raise EvaluationError(f"{shown}. {_on_commas(last.rpartition('=')[2].strip()) or hint}")


def read_residuals(stdout: str, objective: str | None = None, constrained: Sequence[str] = ()) -> object:
    """The JSON list with which the text ends, or the outputs by name, of which one is such a list."""
    text = plain_text(stdout)
    starts = [found.end() for found in _LIST_START.finditer(text)]
    outermost = (at for at in starts[::-1] if text[max(0, at - 200) : at].rstrip()[-1:] not in ("[", ","))
    alone = list_in(text[next(outermost, len(text)) :])
    if alone is not None and not objective and set(constrained) <= {SECONDS}:
        return alone
    outputs, latest = named_outputs(text)
    outputs = {
        name: list_in(each) or each if isinstance(each, str) else each for name, each in outputs.items()
    }
    if alone is not None and objective not in outputs:
        outputs[objective or "residuals"] = alone
    lists = [name for name, each in outputs.items() if isinstance(each, list)]
    if objective in lists or (
        objective not in outputs and lists and (objective or alone or lists[-1] in latest)
    ):
        return _checked(outputs, constrained)
    last = str(outputs[objective]) if objective in outputs else text.rpartition("\n")[2]
    raise EvaluationError(
        f"The program printed no JSON list of residuals, such as [0.1, -0.3], but {last[:200]!r}"
    )


def lone_number(line: str) -> float | None:
    return _number(_ECHO.sub("", line))


def named_outputs(text: str) -> tuple[dict[str, Any], dict[str, Any]]:
    """The last value of each name, and those with which the text ends."""
    outputs: dict[str, Any] = {}
    position, news = 0, dict[str, Any]()
    while found := _START.search(text, position):
        position, news = found.end(), _pairs(found["line"] or "")
        if found["object"]:
            with suppress(ValueError, RecursionError):
                news, position = json.JSONDecoder().raw_decode(text, found.start("object"))
        outputs.update(news)
    return outputs, news if position == len(text) else {}


def _pairs(line: str) -> dict[str, Any]:
    line = line.strip()
    if _SPICE_MEMORY.fullmatch(line):
        return {}
    if failed := _SPICE_FAILURE.fullmatch(line):
        return {failed[1]: "failed"}
    pairs: dict[str, Any] = {}
    while found := _NAMED.fullmatch(line):
        value, line = [*_NEXT_NAME.split(found[2], maxsplit=1), ""][:2]
        if not (pairs and found[1] in _SPICE_REMARKS):
            pairs[found[1]] = value if (number := _number(value.rstrip(";,"))) is None else number
    return pairs


def _number(text: str) -> float | None:
    if short := _FORTRAN.fullmatch(text):
        return float(f"{short[1]}e{short[2]}")
    return float(text.lower().replace("d", "e")) if _NUMBER.fullmatch(text) else None


def _checked(outputs: dict[str, Any], wanted: Sequence[str]) -> dict[str, Any]:
    for name in wanted:
        if isinstance(text := outputs.get(name), str):
            cause = f"The program's output {name} is not a number: {text[:200]!r}"
            raise EvaluationError(". ".join(filter(None, [cause, _on_commas(text)])))
    return outputs


def _on_commas(text: str) -> str:
    hint = "A comma could mark decimals or thousands: print 1500 or 1.5"
    return hint if _WITH_COMMAS.fullmatch(text) else ""
