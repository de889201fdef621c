"""A word or a line that holds a variable which is off is left out. What that would break is refused."""

from collections.abc import Collection, Mapping, Sequence
from itertools import permutations
from pathlib import Path

from lowbudget.core.conditions import implies
from lowbudget.core.errors import UsageError
from lowbudget.core.space import Space
from lowbudget.core.variables import Choice
from lowbudget.problems.programs import placeholders
from lowbudget.problems.programs.placeholders import Template


def check(space: Space, words: Sequence[str], templates: Mapping[Path, Template]) -> None:
    optional = [space.keys[index] for index in space.needs]
    for at, word in enumerate(words):
        if own := [name for name in optional if name in placeholders.names_in(word)]:
            _check_company(space, placeholders.names_in(word), f"The word {word} of problem.command", "word")
            _check_place(space, words, at, own[0])
    for path, template in templates.items() if optional else ():
        lines = [line.rstrip() for line in template.lines]
        for at, line in enumerate(lines):
            names, subject = placeholders.IN_FILE.findall(line), f"Line {at + 1} of {path}"
            _check_company(space, names, subject, "line")
            is_last_item = path.suffix == ".json" and lines[at - 1].endswith(",") and not line.endswith(",")
            if is_last_item and (own := [name for name in optional if name in names]):
                raise UsageError(
                    f"{subject} is left out where '{own[0]}' is off, which would leave a comma at the end. "
                    "End the list with a line that always stays."
                )


def _check_company(space: Space, names: Collection[str], subject: str, noun: str) -> None:
    indices = [index for index, name in enumerate(space.keys) if name in names]
    for staying, leaving in permutations(indices, 2):
        if not implies(space.needs, staying, leaving):
            raise UsageError(
                f"{subject} is left out where {space.label(leaving)} is off, but it also holds "
                f"{space.label(staying)}, which may then be on. Give each a {noun} of its own."
            )


def _check_place(space: Space, words: Sequence[str], at: int, name: str) -> None:
    word, start = words[at], f"Where '{name}' is off, problem.command loses the word {words[at]}"
    if not at:
        raise UsageError(f"{start}, which is the program.")
    if _is_flag(space, word):
        return
    if _awaits_a_value(words[at - 1]):
        raise UsageError(
            f"{start}, and {words[at - 1]} has no value. Write {words[at - 1]}={word} as one word."
        )
    for before, later in zip(words[at:], words[at + 1 :], strict=False) if word == f"{{{name}}}" else ():
        is_always_there = placeholders.names_in(later).isdisjoint(space.keys[index] for index in space.needs)
        if is_always_there and not (_is_flag(space, later) or _awaits_a_value(before) or "=" in later):
            raise UsageError(f"{start}, and {later} takes its place. Write --{name}={word}, or put it last.")


def _awaits_a_value(word: str) -> bool:
    return word.startswith("-") and "=" not in word and not placeholders.names_in(word)


def _is_flag(space: Space, word: str) -> bool:
    variable = dict(zip(space.keys, space.variables, strict=True)).get(
        word[1:-1] if word.startswith("{") else ""
    )
    texts = variable.values if isinstance(variable, Choice) else [word]
    return all(isinstance(each, str) and each[:1] in ("", "-") for each in texts)
