"""Writing a point's values where a command or a file has `{name}`."""

import re
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from typing import Self

from lowbudget.core.errors import UsageError
from lowbudget.core.variables import Value
from lowbudget.core.wording import as_json
from lowbudget.system import host

_IN_WORD = re.compile(r"\{([^{}]+)\}")
IN_FILE = re.compile(r"(?<!\$)\{([^{}\n]+)\}")  # `${name}` is a script's own variable
_PLAIN_WORD = re.compile(r"(?!(?:true|false|null|inf|nan)$)[a-z_]\w*", re.IGNORECASE | re.ASCII)
_ENCODINGS = {
    "utf-8": "strict",
    "cp1252": "surrogateescape",
    **dict.fromkeys(("utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"), "surrogatepass"),
}
"""With these error handlers, whatever is decoded is encoded to the same bytes again."""


def as_text(value: Value) -> str:
    """As in a config: a float with all its digits, an integer with no point, `true`, `false` and `null`."""
    if value is None:
        return "null"
    if isinstance(value, list | tuple):
        return as_json(value)
    return str(value).lower() if isinstance(value, bool) else str(value)


def as_argument(value: Value) -> str:
    """argparse takes -4e-05 for a flag, and -0.00004 for a number."""
    if isinstance(value, float) and value < 0:
        digits = format(Decimal(repr(value)), "f")
        return digits if "." in digits else f"{digits}.0"
    return as_text(value)


def as_override(value: Value) -> str:
    """In Hydra's grammar, where text that is no plain word needs quotes."""
    if isinstance(value, list | tuple):
        return f"[{','.join(map(as_override, value))}]"
    if isinstance(value, str) and not _PLAIN_WORD.fullmatch(value):
        # A backslash escapes only before a quote, the closing one included.
        return '"' + re.sub(r'\\+(?="|\Z)', r"\g<0>\g<0>", value).replace('"', r"\"") + '"'
    return as_text(value)


def names_in(word: str) -> set[str]:
    return set(_IN_WORD.findall(word))


def filled(word: str, values: Mapping[str, Value]) -> str:
    return _IN_WORD.sub(lambda found: as_argument(values[found[1]]) if found[1] in values else found[0], word)


@dataclass(frozen=True)
class Template:
    """A file of which only the placeholders change. Every other byte stays."""

    text: str
    encoding: str
    variables: tuple[str, ...] = ()

    @classmethod
    def read(cls, path: Path, names: Collection[str]) -> Self:
        """Its encoding is the one in which it names the most variables."""
        with host.open_to_read(path) as file:
            data, readings = file.read(), []
        for encoding, errors in _ENCODINGS.items():
            with suppress(UnicodeDecodeError):
                readings.append(cls(data.decode(encoding, errors), encoding, tuple(names)))
        return max(readings, key=lambda reading: len(reading.names.intersection(names)))

    @property
    def names(self) -> set[str]:
        """All that stands in braces."""
        return set(IN_FILE.findall(self.text))

    @property
    def lines(self) -> list[str]:
        return re.split(r"(?<=\n)|(?<=\r)(?!\n)", self.text)

    def filled(self, values: Mapping[str, Value]) -> bytes:
        """Without the lines of variables that have no value, since they are off."""
        text = self.text
        if off := set(self.variables).difference(values):
            mark = "\ufeff" * text.startswith("\ufeff")
            kept = "".join(line for line in self.lines if off.isdisjoint(IN_FILE.findall(line)))
            text = mark + kept.removeprefix(mark)
        texts = {name: as_text(value) for name, value in values.items()}
        return self.encoded(IN_FILE.sub(lambda found: texts.get(found[1], found[0]), text))

    def encoded(self, text: str) -> bytes:
        try:
            return text.encode(self.encoding, _ENCODINGS[self.encoding])
        except UnicodeEncodeError as error:
            raise UsageError(
                f"problem.template is in an encoding that has no {error.object[error.start]!r}, which a "
                "choice needs. Save it as UTF-8."
            ) from None
