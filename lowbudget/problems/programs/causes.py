"""Picking, from all that a failed program has printed, the lines that say why."""

import re
from textwrap import shorten

from lowbudget.problems.programs.printed import is_named_output, plain_text

_MAX_LINES, _MAX_WIDTH = 7, 240
_FRAMES = re.compile(
    r"^Traceback \(most recent call last\):\n([ \t].*\n)*"
    r"|^(The above exception was|During handling of the above).*"
    r"|^[ \t]+(at |\d+: |File \").*|^[ \t]*#\d+ +0x.*|^[ \t~^]+$",
    re.MULTILINE,
)
"""A stack says where, and not why."""
_ERROR = re.compile(
    r"(error|exception)\b(?!\W*[\d.]+(e[-+]?\d+)?\W*$)|\b(fatal|panic|assertion|segmentation)", re.IGNORECASE
)
_TROUBLE = re.compile(
    r"\b(fail|abort|cannot|can't|could not|couldn't|unable|not found|no such|denied|invalid|unknown|undefined"
    r"|missing|singular|diverge|not converge|out of|expired)",
    re.IGNORECASE,
)


def reports_error(stderr: str) -> bool:
    return any(map(_ERROR.search, _lines(stderr)))


def excerpts(stderr: str, stdout: str, has_crashed: bool) -> list[str]:
    """Many programs complain on standard output, which counts if standard error names no error."""
    said = _lines(stderr)
    printed = [] if reports_error(stderr) else [line for line in _lines(stdout) if not is_named_output(line)]
    if said or not has_crashed:
        printed = [line for line in printed if _ERROR.search(line) or _TROUBLE.search(line)]
    return [f"{name}: {_excerpt(lines)}" for name, lines in (("stderr", said), ("stdout", printed)) if lines]


def _lines(text: str) -> list[str]:
    lines = map(str.strip, _FRAMES.sub("", plain_text(text)).splitlines())
    return list(dict.fromkeys(line for line in lines if re.search(r"\w", line)))


def _excerpt(lines: list[str]) -> str:
    """The first and the last error with the line after each, then other trouble, and then the last lines."""
    errors, trouble = (
        [at for at, line in enumerate(lines) if each.search(line)] for each in (_ERROR, _TROUBLE)
    )
    ranked = [at + step for step in (0, 1) for at in errors[:1] + errors[-1:] if at + step < len(lines)]
    ranked += [*trouble[:1], *trouble[-1:], *errors[1:3], *reversed(range(len(lines)))]
    chosen = sorted(list(dict.fromkeys(ranked))[:_MAX_LINES])
    return " | ".join(shorten(lines[at][:10_000], _MAX_WIDTH, placeholder=" ...") for at in chosen)
