"""A user's program as a problem: a point goes in as arguments or in files, and it prints the result."""

import difflib
import os
import re
import shlex
import shutil
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import pairwise
from pathlib import Path

from lowbudget.components.contracts import Instance
from lowbudget.components.environment import filled
from lowbudget.core.errors import EvaluationError, UsageError
from lowbudget.core.space import Array
from lowbudget.core.variables import Choice
from lowbudget.problems.programs import folders, formulas, omissions, placeholders
from lowbudget.problems.programs.executables import called_by, is_on_path, is_program
from lowbudget.problems.programs.inputs import Inputs
from lowbudget.problems.programs.running import run_program
from lowbudget.problems.user import UserProblem
from lowbudget.system import host
from lowbudget.usercode import loading
from lowbudget.usercode.imports import module_files, with_imports

_SHELLS = {"bash", "csh", "dash", "fish", "ksh", "sh", "tcsh", "zsh"}
_BARE = "\0"


@dataclass(frozen=True, kw_only=True)
class Command(UserProblem):
    """`command` is split as a shell would split it, and no shell runs it."""

    command: str
    template: str | tuple[str, ...] | None = None
    """Files to fill in, in a folder for each evaluation."""
    files: str | tuple[str, ...] | None = None
    """Files and folders to copy there."""

    runs_in_python = False

    @property
    def label(self) -> str:
        text = self.shown("command").strip()
        return f"command({text if text.isprintable() else repr(text)})"

    @cached_property
    def _marked_words(self) -> list[str]:
        """A placeholder that stands alone and without quotes begins with a mark."""
        try:
            words, text = _split(self.command), self.command
            if len(words) == 1 and shutil.which(words[0].partition(" ")[0]) and not shutil.which(words[0]):
                text = words[0]  # it was quoted once more, as stock Hydra would need
            words = _split(re.sub(r"(?<!\S)(?=\{[^{}\s]+\}(?!\S))", _BARE, text))
        except ValueError as error:
            raise UsageError(f"problem.command cannot be split into words: {error}.") from None
        if not words:
            raise UsageError("problem.command is empty.")
        return words

    @cached_property
    def _words(self) -> list[str]:
        words = [word.replace(_BARE, "") for word in self._marked_words]
        return [os.path.expanduser(word) if word.startswith(("~/", f"~{os.sep}")) else word for word in words]  # noqa: PTH111

    @property
    def _program(self) -> str:
        """On Windows, `run` may mean `run.bat`."""
        return shutil.which(self._words[0]) or self._words[0]

    @cached_property
    def _names(self) -> list[str]:
        """A template may place variables that have no names, as x1, x2 and so on."""
        return list(self.space.keys if self.template else self.space.names)

    @cached_property
    def _placeholders(self) -> set[str]:
        return {name for word in self._words for name in placeholders.names_in(word)}

    def _named_inputs(self) -> Inputs:
        return Inputs.named(_several(self.template), _several(self.files), self._names)

    @property
    def sources(self) -> tuple[Path, ...]:
        inputs = [path.resolve() for path in self._named_inputs().copied.values()]
        return (*self._programs, *self.watched, *inputs)

    @property
    def _programs(self) -> tuple[Path, ...]:
        """The program, or those that a wrapper such as `python` or `mpirun` is given.

        Another file among the arguments could be its output.
        """
        program, *arguments = self._words
        scripts = [word for word in arguments if is_program(Path(word))]
        is_wrapper = bool(scripts) and is_on_path(program)
        programs = [] if is_wrapper else [self._program]
        return tuple(map(loading.resolve, (*programs, *scripts)))

    @property
    def _module_names(self) -> list[str]:
        """`python -m sim` runs a module."""
        is_python = "python" in " ".join(self._words)
        return [name for flag, name in pairwise(self._words) if flag == "-m" and is_python]

    @property
    def code(self) -> tuple[Path, ...]:
        names = [each for name in self._module_names for each in (name, f"{name}.__main__")]
        modules = [file for name in names for file in module_files(name, [Path.cwd()])]
        is_wrapper = bool(modules) and is_on_path(self._words[0])
        program = loading.resolve(shutil.which(self._words[0]) or ".")
        return (*(path for path in self.sources if not (is_wrapper and path == program)), *modules)

    @property
    def by_position(self) -> bool:
        return not self.template and self._placeholders.isdisjoint(self._names)

    def check(self) -> None:
        super().check()
        inputs, program = self._named_inputs(), self._words[0]
        if not shutil.which(program):
            if not Path(program).is_file():
                raise UsageError(f"problem.command: there is no program '{program}'.")
            needs_a_path = is_on_path(program) and os.name == "posix"
            fix = (
                f"Write ./{program}" if needs_a_path else host.HOW_TO_RUN.format(program=shlex.quote(program))
            )
            raise UsageError(f"problem.command: the file '{program}' cannot be run like that. {fix}")
        texts = {str(place): template.text for place, template in inputs.templates.items()}
        copied = [path for place, path in inputs.copied.items() if place not in inputs.templates]
        formulas.check(texts, copied, self._names)
        formulas.check({"problem.command": " ".join(self._words)}, [], self._names)
        self._check_placeholders(inputs.templates)
        self._check_choices(inputs.templates)
        omissions.check(self.space, self._words, inputs.templates)

    def _check_placeholders(self, templates: dict[Path, placeholders.Template]) -> None:
        places = {"problem.command": self._placeholders} | {str(at): t.names for at, t in templates.items()}
        placed = set().union(*places.values()).intersection(self._names)
        for name in [name for name in self._names if name not in placed]:
            for place, found in places.items():
                others = {other.lower(): other for other in sorted(found.difference(self._names))}
                if typo := difflib.get_close_matches(name.lower(), others, n=1):
                    raise UsageError(f"{place} has {{{others[typo[0]]}}}. Did you mean {{{name}}}?")
            if templates:
                raise UsageError(
                    f"Neither problem.template nor problem.command has {{{name}}}, so the program would "
                    "never see that variable."
                )
            if self.space.needs and not placed:
                raise UsageError(
                    f"With conditions, problem.command must place the variables, as in --{name}={{{name}}}."
                )
            if placed:
                raise UsageError(f"problem.command has no {{{name}}}. Place every variable, or none.")
        for path, template in templates.items():
            if template.names.isdisjoint(self._names):
                raise UsageError(
                    f"The template {path} has no variable in braces. To copy it as it is, name it in "
                    "problem.files."
                )

    def _check_choices(self, templates: dict[Path, placeholders.Template]) -> None:
        in_shell = {name for script in _shell_scripts(self._words) for name in placeholders.names_in(script)}
        is_for_cmd = re.fullmatch(r".*\.(bat|cmd)|cmd(\.exe)?", Path(self._program).name, re.I)
        for name, variable in zip(self.space.keys, self.space.variables, strict=True):
            is_argument = self.by_position or name in self._placeholders
            for text in map(placeholders.as_text, variable.values if isinstance(variable, Choice) else ()):
                if name in in_shell and not re.fullmatch(r"[\w@%+=:,./-]*", text):
                    raise UsageError(
                        f"problem.command would have a shell read the choice {text!r} as code. Pass it as an "
                        f"""argument: sh -c '... "$1"' sh {{{name}}}"""
                    )
                if is_for_cmd and is_argument and (sign := re.search(r'[&|<>^%!"\r\n]', text)):
                    raise UsageError(
                        f"problem.command would have cmd.exe read the {sign[0]!r} of the choice {text!r} as "
                        "code. Write that choice into a file, with problem.template."
                    )
                for template in templates.values():
                    template.encoded(text if f"{{{name}}}" in template.text else "")

    def open(self, seed: int) -> Instance:
        return self.open_apart(seed, folders.temporary(), False)

    def open_apart(self, seed: int, folder: Path, apart: bool) -> Instance:
        if self.template or self.files:
            inputs = self._named_inputs()
            called = called_by([self._program, *self._words[1:]])
            modules = with_imports([*self.code, *(path.resolve() for path in called)]).values()
            inputs.add_what_runs([*called, *modules], self._words)
        elif apart:
            inputs = Inputs.of_working_folder(but=folder)
        else:
            return self.discreet(Instance(lambda x, _: self._result(self._arguments(x))))
        return self.discreet(Instance(partial(self._evaluate_in_folder, inputs, folder)))

    def _evaluate_in_folder(self, inputs: Inputs, parent: Path, x: Array, index: int) -> object:
        values = self.space.named(self.space.values(x))
        try:
            own = folders.make(parent, index + 1)
            with inputs.put_in(own, filled(values)):
                result = self._result([inputs.adapted(word, own) for word in self._arguments(x)], own)
        except EvaluationError as error:
            raise EvaluationError(inputs.advice(own) + str(error)) from None
        except OSError as error:
            raise EvaluationError(f"Cannot make the folder of an evaluation in {parent}: {error}") from None
        folders.mark(own, values)
        return result

    def _result(self, arguments: list[str], folder: Path | None = None) -> object:
        wanted = self.goal.needed_outputs(self.space.keys)
        return run_program(arguments, self.goal, wanted, self.timeout, folder)

    def _arguments(self, x: Array) -> list[str]:
        values = filled(self.space.named(self.space.values(x)))
        if self.by_position:
            return [*self._words, *map(placeholders.as_argument, values.values())]
        off = set(self.space.keys).difference(values)
        empty = {f"{_BARE}{{{name}}}" for name, value in values.items() if value == ""}
        return [
            placeholders.filled(word, values)
            for word, marked in zip(self._words, self._marked_words, strict=True)
            if marked not in empty and off.isdisjoint(placeholders.names_in(word))
        ]


def _split(command: str) -> list[str]:
    words = shlex.shlex(command, posix=True)
    words.whitespace_split, words.commenters, words.escape = True, "", host.ESCAPE
    return list(words)


def _several(names: str | tuple[str, ...] | None) -> tuple[str, ...]:
    return (names,) if isinstance(names, str) else names or ()


def _shell_scripts(words: list[str]) -> list[str]:
    """The code of `sh -c CODE`."""
    shell = next((at for at, word in enumerate(words) if Path(word).name in _SHELLS), len(words))
    return [code for flag, code in pairwise(words[shell:]) if re.fullmatch(r"-[a-z]*c", flag)][:1]
