"""Constraints as users write them. The text is parsed into arithmetic, and never run as code."""

import ast
import math
import operator
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

from lowbudget.core.constraints import Constraint, Equality, Match, Rule
from lowbudget.core.errors import UsageError, unknown
from lowbudget.core.space import Space
from lowbudget.core.terms import FUNCTIONS, Term, names_in
from lowbudget.core.variables import Choice, Float, Variable, key_of

_MAX_LENGTH = 2000
_OPERATIONS: dict[type, Callable[..., float]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: math.pow,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
}
_OPPOSITES: dict[type, type] = {ast.Lt: ast.GtE, ast.Gt: ast.LtE, ast.Eq: ast.NotEq}
_OPPOSITES |= {other: one for one, other in _OPPOSITES.items()}
_WORD = re.compile(r"""`([^`]+)`|(?<![\w.])([^\W\d][\w.]*)|'([^']*)'|"([^"]*)"|[‘“]([^’”]*)[’”]""")  # noqa: RUF001
_SIGNS = str.maketrans({"≤": "<=", "≥": ">=", "≠": "!=", "\N{MINUS SIGN}": "-", "^": "**"})
_CONSTANTS = {"true": True, "false": False, "none": None, "null": None}
_TOLERANCE = "allow a tolerance, as in 'abs(a * b - 1) <= 0.01'"


def read_constraints(given: Any, space: Space) -> tuple[tuple[Constraint, ...], tuple[Constraint, ...]]:
    """Those on the variables alone, and those on outputs. `1 <= a <= 2` gives two, and so does `and`."""
    texts = given if isinstance(given, list | tuple) else [given] * bool(given)
    found = [each for text in texts for each in _Comparisons(text, space).constraints()]
    free = tuple(each for each in found if set(space.keys) >= set(each.names))
    return free, tuple(each for each in found if each not in free)


class _Comparisons:
    def __init__(self, text: object, space: Space) -> None:
        if not isinstance(text, str):
            raise UsageError(
                f"A constraint must be text, such as 'power <= 5', not {text!r:.60}. If it takes code, let "
                "your function return a dict with that value, and name its key."
            )
        if len(text) > _MAX_LENGTH:
            raise UsageError(f"A constraint has {len(text):,} characters. The limit is {_MAX_LENGTH:,}.")
        self._text, self._words = text.strip(), list[str]()
        self._variables = dict(zip(space.keys, space.variables, strict=True))

    def constraints(self) -> list[Constraint]:
        source = _WORD.sub(self._disguised, self._text).translate(_SIGNS)
        try:
            tree = ast.parse(re.sub(r"(?<![<>=!])=(?![<>=])", "==", source), mode="eval").body
            return list(map(self._checked, _all_of(self._statement(tree, negated=False))))
        except (SyntaxError, ValueError, ArithmeticError, RecursionError, MemoryError) as error:
            if isinstance(error, UsageError):
                raise
            raise UsageError(
                f"Cannot read the constraint '{self._text}'. Compare two sides with <=, >=, <, >, == or !=, "
                "and join comparisons with and, or and not. The sides may have names, numbers, + - * / **, "
                f"round brackets and the functions {', '.join(FUNCTIONS)}. "
                "Variables without names are x1, x2 and so on."
            ) from None

    def _disguised(self, word: re.Match[str]) -> str:
        """A user's name may be a keyword of Python, as `yield` is, or have dots."""
        if word[2] in ("and", "or", "not") and word[2] not in self._variables:
            return word[2]
        self._words.append(word[word.lastindex or 0])
        return f"n{len(self._words) - 1}" if word[1] or word[2] else f"'{len(self._words) - 1}'"

    def _fault(self, words: str) -> UsageError:
        return UsageError(f"The constraint '{self._text}' {words}")

    def _statement(self, node: ast.expr, negated: bool) -> Constraint:
        """A `not` is passed down to the comparisons, so that one with a variable that is off still holds."""
        match node:
            case ast.UnaryOp(op=ast.Not(), operand=operand):
                return self._statement(operand, not negated)
            case ast.BoolOp(op=joint, values=nodes):
                return self._joined(
                    [self._statement(each, negated) for each in nodes], isinstance(joint, ast.And) != negated
                )
            case ast.Compare(left=left, ops=signs, comparators=others) if all(
                type(each) in _OPPOSITES for each in signs
            ):
                kinds = [_OPPOSITES[type(each)] if negated else type(each) for each in signs]
                pairs = zip(kinds, pairwise([left, *others]), strict=True)
                return self._joined([self._comparison(kind, *pair) for kind, pair in pairs], not negated)
            case ast.Name() if (name := self._choice(node)) and self._has(name, True):
                return self._match([name], True, negated)
        raise SyntaxError

    def _joined(self, parts: Sequence[Constraint], needs_all: bool) -> Constraint:
        flat = [
            each
            for part in parts
            for each in (part.parts if isinstance(part, Rule) and part.needs_all == needs_all else [part])
        ]
        if len(flat) == 1:
            return flat[0]
        names = tuple(dict.fromkeys(name for part in flat for name in part.names))
        return Rule(self._text, 0.0, 0.0, False, names, parts=tuple(flat), needs_all=needs_all)

    def _comparison(self, kind: type, left: ast.expr, right: ast.expr) -> Constraint:
        is_equality = kind in (ast.Eq, ast.NotEq)
        for one, other in ((left, right), (right, left)) if is_equality else ():
            if (name := self._choice(one)) and (match := self._with_a_choice(name, other, kind is ast.NotEq)):
                return match
        lesser, greater = map(self._term, (right, left) if kind in (ast.Gt, ast.GtE) else (left, right))
        if not (names := tuple(dict.fromkeys(names_in((None, self._term(left), self._term(right)))))):
            raise self._fault("names no variable and no output.")
        for name in names:
            if isinstance(each := self._variables.get(name), Choice) and not _is_numeric(each):
                raise self._fault(f"needs '{name}' to be a number.")
        is_strict = kind in (ast.Lt, ast.Gt, ast.NotEq)
        sides = Constraint(self._text, lesser, greater, is_strict, names, 0.0, self._optional(names))
        if not is_equality:
            return sides
        if strange := [name for name in names if name not in self._variables]:
            raise self._fault(
                "is an equality, which only variables can keep. "
                f"{unknown('variable', strange[0], self._variables)} "
                f"If that is an output, {_TOLERANCE}."
            )
        return Equality.of(sides, has_reals=any(_is_real(self._variables[name]) for name in names))

    def _optional(self, names: Sequence[str]) -> frozenset[str]:
        return frozenset(name for name in names if name in self._variables and self._variables[name].when)

    def _choice(self, node: ast.expr) -> str | None:
        name = self._words[int(node.id[1:])] if isinstance(node, ast.Name) else ""
        return name if isinstance(self._variables.get(name), Choice) else None

    def _has(self, name: str, value: Any) -> bool:
        return not math.isnan(self._variables[name].number(value))

    def _with_a_choice(self, name: str, other: ast.expr, negated: bool) -> Match | None:
        """`None` if the other side is arithmetic."""
        if (second := self._choice(other)) and second != name:
            return self._match([name, second], None, negated)
        try:
            value = self._literal(other, name)
        except SyntaxError:
            return None
        if not self._has(name, value):
            choices = [self._variables[name].value(each) for each in self._variables[name].numbers()]
            raise self._fault(f"compares '{name}' with {value!r}, which is none of {choices!r:.200}.")
        return self._match([name], value, negated)

    def _match(self, names: list[str], value: Any, negated: bool) -> Match:
        return Match(
            self._text,
            names[0],
            names[-1],
            negated,
            tuple(names),
            0.0,
            self._optional(names),
            key=key_of(value),
        )

    def _literal(self, node: ast.expr, choice: str) -> Any:
        """A word needs no quotes, since a shell takes them away."""
        match node:
            case ast.Tuple(elts=nodes) | ast.List(elts=nodes):
                return [self._literal(each, choice) for each in nodes]
            case ast.Constant(value=str() as number):
                return self._words[int(number)]
            case ast.Name(id=number) if (word := self._words[int(number[1:])]) not in self._variables:
                return word if self._has(choice, word) else _CONSTANTS.get(word.lower(), word)
        if isinstance(term := self._term(node), float):
            return term
        raise SyntaxError

    def _term(self, node: ast.expr) -> Term:
        match node:
            case ast.Constant(value=int() | float() as number):
                return float(number)
            case ast.Name(id=name):
                return self._words[int(name[1:])]
            case ast.UnaryOp(op=ast.USub(), operand=ast.Constant(value=int() | float() as number)):
                return -float(number)
            case ast.UnaryOp(op=sign, operand=operand) if type(sign) in _OPERATIONS:
                return (_OPERATIONS[type(sign)], self._term(operand))
            case ast.BinOp(left=left, op=sign, right=right) if type(sign) in _OPERATIONS:
                return (_OPERATIONS[type(sign)], self._term(left), self._term(right))
            case ast.Call(func=ast.Name(id=name), args=terms, keywords=[]) if terms:
                function = FUNCTIONS.get(self._words[int(name[1:])])
                if function and (len(terms) > 1) == (function in (min, max)):
                    return (function, *map(self._term, terms))
        raise SyntaxError

    def _checked(self, constraint: Constraint) -> Constraint:
        """Only a linear equality can be kept on real numbers: always, or unless other variables say so."""
        if isinstance(constraint, Rule):
            if strange := [name for name in constraint.names if name not in self._variables]:
                raise self._fault(
                    "has an 'or', which may join only variables. "
                    f"{unknown('variable', strange[0], self._variables)}"
                )
            sums = [each for each in constraint.parts if isinstance(each, Equality) and len(each.weights) > 1]
            if len(sums) == 1:
                unless = self._joined([each for each in constraint.parts if each is not sums[0]], False)
                if not set(unless.names) & set(sums[0].names):
                    constraint = replace(sums[0], names=constraint.names, unless=unless)
        if _is_on_reals(
            constraint.unless if isinstance(constraint, Equality) and constraint.weights else constraint
        ):
            raise self._fault(
                "is an equality of real numbers, which a search can keep only if it is linear and stands "
                f"alone. Give its variables steps, or {_TOLERANCE}."
            )
        return constraint


def _all_of(constraint: Constraint) -> Sequence[Constraint]:
    return constraint.parts if isinstance(constraint, Rule) and constraint.needs_all else [constraint]


def _is_on_reals(constraint: Constraint | None) -> bool:
    if isinstance(constraint, Rule):
        return any(map(_is_on_reals, constraint.parts))
    return isinstance(constraint, Equality) and constraint.has_reals


def _is_real(variable: Variable) -> bool:
    return isinstance(variable, Float) and not variable.step and variable.count > 1


def _is_numeric(choice: Choice) -> bool:
    return all(isinstance(each, int | float) for each in choice.values)
