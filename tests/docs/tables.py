"""The reference's tables, made from the code so that they cannot drift from it."""

import ast
import inspect
import re
from dataclasses import fields
from importlib import import_module
from itertools import pairwise

from lowbudget.benchmark.keys import SweepKeys
from lowbudget.cli.commands import COMMANDS
from lowbudget.components.catalog import CONF
from lowbudget.components.suites import suites
from lowbudget.core import limits
from lowbudget.core.record import Record

LIMITS = {
    "Variables, with one for each value of a choice": limits.MAX_DIM,
    "Values of a choice": limits.MAX_CHOICES,
    "Budget": limits.MAX_BUDGET,
    "Evaluations at a time": limits.MAX_PARALLEL,
    "Rows of earlier data": limits.MAX_ROWS,
    "Residuals": limits.MAX_RESIDUALS,
    "Runs in a sweep": limits.MAX_RUNS,
}


def with_tables(text):
    marked = r"(<!-- generated: (\S+), by tests.docs.refresh -->\n).*?(<!-- end -->)"
    return re.sub(marked, lambda at: f"{at[1]}\n{TABLES[at[2]]()}\n\n{at[3]}", text, flags=re.DOTALL)


def markdown(headers, rows):
    return "\n".join(f"| {' | '.join(row)} |" for row in (headers, ["---"] * len(headers), *rows))


def commented(config):
    return re.findall(r"^(\w+): (.+?) # (.+)", (CONF / f"{config}.yaml").read_text(), re.MULTILINE)


def keys(prefix, config, beyond=None):
    """The keys of a config that have a comment, without those that the config `beyond` has too."""
    known = [key for key, _, _ in commented(beyond)] if beyond else []
    defaults = {"???": "required", "null": "", "[]": ""}
    rows = (
        [f"`{prefix}{key}`", comment[0].upper() + comment[1:], defaults.get(default, f"`{default}`")]
        for key, default, comment in commented(config)
        if key not in known
    )
    return markdown(["Key", "Meaning", "Default"], rows)


def sweep_keys():
    def shown(default):
        return "" if default is None else f"`{str(default).lower()}`"

    rows = (
        f"| `{key.name}` | {key.metadata['meaning']} | {shown(key.default)} |" for key in fields(SweepKeys)
    )
    return "\n".join([keys("", "config"), *rows])


def columns():
    """Each field of a record, with the docstring beneath it."""
    body = ast.parse(inspect.getsource(Record)).body[0].body
    meanings = {
        field.target.id: " ".join(after.value.value.split()).removesuffix(".")
        for field, after in pairwise(body)
        if isinstance(field, ast.AnnAssign) and isinstance(after, ast.Expr)
    }
    missing = [name for name in Record.__struct_fields__ if name not in meanings]
    assert not missing, f"These fields of Record need a docstring: {missing}"
    return markdown(["Column", "Meaning"], ([f"`{name}`", text] for name, text in meanings.items()))


def commands():
    helps = {
        name: import_module(f"lowbudget.cli.commands.{module}").__doc__ for name, module in COMMANDS.items()
    }
    return "\n\n".join(f"### {name}\n\n```text\n{text.strip()}\n```" for name, text in helps.items())


def held_out():
    rows = (
        [f"`{name}/`", ", ".join(label.removeprefix(f"{name}/") for label in suite.held_out)]
        for name, suite in suites().items()
        if suite.members
    )
    return markdown(["Suite", "Not for tuning"], rows)


TABLES = {
    "held-out": held_out,
    "keys": sweep_keys,
    "problem-keys": lambda: keys("problem.", "problem/function"),
    "command-keys": lambda: keys("problem.", "problem/command", beyond="problem/function"),
    "gymnasium-keys": lambda: keys("problem.", "problem/gymnasium"),
    "wandb-keys": lambda: keys("wandb.", "wandb/offline"),
    "limits": lambda: markdown(["What", "At most"], ([what, f"{most:,}"] for what, most in LIMITS.items())),
    "commands": commands,
    "columns": columns,
}
