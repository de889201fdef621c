"""Inequalities such as `power <= 5`. Their text is parsed into arithmetic, and never run as code."""

import ast
import math
import operator
import re
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from lowbudget.core.errors import UsageError
from lowbudget.core.terms import FUNCTIONS, Term, compared, names_in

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
_NAME = re.compile(r"`([^`]+)`|(?<![\w.])([^\W\d][\w.]*)")
_SIGNS = str.maketrans({"≤": "<=", "≥": ">=", "\N{MINUS SIGN}": "-", "^": "**"})


@dataclass(frozen=True)
class Constraint:
    """`lesser <= greater`, or `<` if it is `strict`."""

    text: str
    lesser: Term
    greater: Term
    strict: bool
    names: tuple[str, ...]
    tolerance: float = 0.0
    """The excess that is forgiven. Only a benchmark has any."""

    def sides(self, values: Mapping[str, Any]) -> tuple[float, float]:
        """What `lesser` and `greater` come to. NaN if either has no value."""
        return compared(self.lesser, self.greater, values)[:2]

    def excess(self, values: Mapping[str, Any]) -> float:
        """How far it is broken, as a share of its limit, and negative if it holds. NaN if it has no value."""
        excess = compared(self.lesser, self.greater, values)[2]
        limits = [abs(side) for side in (self.lesser, self.greater) if isinstance(side, float) and side]
        return excess / limits[0] or excess if limits else excess

    def violation(self, values: Mapping[str, Any]) -> float:
        """Zero exactly if it holds as written, or within its tolerance."""
        excess = self.excess(values) - self.tolerance
        if excess < 0 or (excess == 0 and not self.strict):
            return 0.0
        return math.inf if math.isnan(excess) else max(excess, sys.float_info.min)


def parse(text: object) -> list[Constraint]:
    """One constraint for each comparison, so `1 <= a <= 2` gives two."""
    if not isinstance(text, str):
        raise UsageError(
            f"A constraint must be text, such as 'power <= 5', not {text!r:.60}. If it takes code, let your "
            "function return a dict with that value, and name its key."
        )
    if len(text) > _MAX_LENGTH:
        raise UsageError(f"A constraint has {len(text):,} characters. The limit is {_MAX_LENGTH:,}.")
    names: list[str] = []

    def disguised(name: re.Match[str]) -> str:
        """A user's name may be a keyword of Python, as `yield` is, or have dots."""
        names.append(name[1] or name[2])
        return f"n{len(names) - 1}"

    source = _NAME.sub(disguised, text.strip().translate(_SIGNS))
    if re.search(r"==|!=|(?<![<>])=(?![<>])", source):
        raise UsageError(
            f"The constraint '{text}' is an equality, which a search would never hit. Work one variable "
            "out from the others in your function, or allow a tolerance, as in 'abs(a + b - 1) <= 0.01'."
        )
    try:
        tree = ast.parse(source, mode="eval").body
        if not isinstance(tree, ast.Compare):
            raise SyntaxError
        pairs = pairwise(_term(side, names) for side in (tree.left, *tree.comparators))
        return [_constraint(text.strip(), sign, *pair) for sign, pair in zip(tree.ops, pairs, strict=True)]
    except (SyntaxError, ValueError, OverflowError, RecursionError, MemoryError):
        raise UsageError(
            f"Cannot read the constraint '{text}'. Compare two sides with <=, >=, < or >. They may have "
            f"names, numbers, + - * / **, round brackets and the functions {', '.join(FUNCTIONS)}. "
            "Variables without names are x1, x2 and so on."
        ) from None


def _constraint(text: str, sign: ast.cmpop, left: Term, right: Term) -> Constraint:
    if not (names := tuple(dict.fromkeys(names_in((None, left, right))))):
        raise UsageError(f"The constraint '{text}' names no variable and no output.")
    lesser, greater = (left, right) if isinstance(sign, ast.Lt | ast.LtE) else (right, left)
    return Constraint(text, lesser, greater, isinstance(sign, ast.Lt | ast.Gt), names)


def _term(node: ast.expr, names: list[str]) -> Term:
    match node:
        case ast.Constant(value=int() | float() as number):
            return float(number)
        case ast.Name(id=name):
            return names[int(name[1:])]
        case ast.UnaryOp(op=ast.USub(), operand=ast.Constant(value=int() | float() as number)):
            return -float(number)
        case ast.UnaryOp(op=sign, operand=operand) if type(sign) in _OPERATIONS:
            return (_OPERATIONS[type(sign)], _term(operand, names))
        case ast.BinOp(left=left, op=sign, right=right) if type(sign) in _OPERATIONS:
            return (_OPERATIONS[type(sign)], _term(left, names), _term(right, names))
        case ast.Call(func=ast.Name(id=name), args=terms, keywords=[]) if terms:
            function = FUNCTIONS.get(names[int(name[1:])])
            if function and (len(terms) > 1) == (function in (min, max)):
                return (function, *(_term(term, names) for term in terms))
    raise SyntaxError
