"""Refusing a formula such as `{2*r}`, which is not filled in, and so would use another value than `{r}`."""

import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from lowbudget.core.errors import UsageError
from lowbudget.problems.programs.placeholders import IN_FILE

_MAX_INCLUDED_BYTES = 2**21
_IS_SPICE = re.compile(r"^[ \t]*\.(param|subckt|include|end)\b", re.IGNORECASE | re.MULTILINE)
_SPICE_REMARK = re.compile(r"^\s*\*.*|(;|\s\$\s|//).*|\b[vi]\w?\([^()]*\)", re.IGNORECASE)
"""A comment, or a probe such as `v(out)`, whose names are those of nodes."""
_FORMULA = re.compile(r"[-+!(\s]*[\w.]+(\s*(?:[-+*/^%<>?&|()]|[<>!=]=)[-+*/^%<>?&|!()\s]*[\w.]+)*[)\s]*")


class _InputLine(NamedTuple):
    place: str
    text: str
    keyword: str = ""
    """The first word of its statement, in a SPICE deck."""
    is_local: bool = False
    """Whether it is in a subcircuit."""


def check(texts: Mapping[str, str], files: Sequence[Path], names: Sequence[str]) -> None:
    """`texts` are filled in, and go by their places. `files` are copied as they are."""
    is_spice = any(_IS_SPICE.search(text.replace("\r", "\n")) for text in texts.values())
    filled = [line for place, text in texts.items() for line in _lines(place, text, is_spice)]
    small = [path for path in files if is_spice and path.stat().st_size < _MAX_INCLUDED_BYTES]
    included = [line for path in small for line in _lines(str(path), path.read_text("latin-1"), True)]
    # With its placeholders gone, a name in a line is one that the program has to look up.
    rest = [
        line._replace(text=IN_FILE.sub(lambda found: "0" if found[1] in names else found[0], line.text))
        for line in filled
    ]
    for name in names:
        word = rf"(?<![\w.@])(?{'i' * is_spice}:{re.escape(name)})(?![\w.(])"
        own = re.escape(f"{{{name}}}")
        gives_value = re.compile(rf"{word}\s*=[^=]*{own}" if is_spice else rf"(?<!{{){word}.*{own}")
        stale = [
            line
            for line in (*filled, *(line for line in included if not line.is_local))
            if line.keyword == ".param"
            and re.search(rf"{word}\s*=(?!=)", line.text)
            and not re.search(rf"{word}\s*=(?:(?!\w\s*=).)*{own}", line.text)
        ]
        if stale and (use := next((line for line in (*rest, *included) if _looks_up(line, word)), None)):
            raise UsageError(
                f"{use.place} takes {name} from the .param in {stale[0].place}, which is not filled in, so "
                f"{name} would have two values. Write .param {name}={{{name}}} in the template instead."
            )
        if not any(gives_value.search(line.text) for line in filled):
            _refuse_formulas(rest, word, name, f".param {name}={{{name}}}" if is_spice else "")


def _lines(place: str, text: str, is_spice: bool) -> Iterator[_InputLine]:
    keyword, is_local, lines = "", False, text.splitlines()
    for number, line in enumerate(lines, 1):
        if is_spice and (words := (line := _SPICE_REMARK.sub(" ", line)).lower().split()):
            keyword = keyword if words[0].startswith("+") else words[0]
            is_local = keyword == ".subckt" or (is_local and keyword != ".ends")
        yield _InputLine(f"{place}, line {number}" if len(lines) > 1 else place, line, keyword, is_local)


def _looks_up(line: _InputLine, word: str) -> bool:
    """SPICE computes in braces, in quotes, after `=`, and in the value that ends an element's line."""
    as_value = not line.keyword.startswith(".") and re.search(rf"\S\s+{word}\s*$", line.text)
    return bool(as_value or re.search(rf"[{{'=].*{word}(?!\s*=(?!=))", line.text))


def _refuse_formulas(lines: list[_InputLine], word: str, name: str, definition: str) -> None:
    for line in lines:
        for inside in IN_FILE.findall(line.text):
            # Without a call or a condition, these are a shell's list and a mapping's key.
            joined = inside.replace(",", "+") if "(" in inside else inside
            joined = joined.replace(":", "+") if "?" in inside else joined
            if ".." not in inside and _FORMULA.fullmatch(joined) and re.search(word, inside):
                other = definition or f"{name} = {{{name}}}"
                raise UsageError(
                    f"{line.place} has {{{inside}}}, but only {{{name}}} itself is filled in. Write "
                    f"{{{name}}} inside the formula, or first give the program the value, as in: {other}"
                )
