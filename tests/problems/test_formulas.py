"""A variable never has two values in what a program is given."""

import shutil
from pathlib import Path

import pytest

from lowbudget.benchmark.run import run
from lowbudget.components.spec import RunSpec, shipped_optimizer, shipped_problem
from lowbudget.core.errors import UsageError
from tests.sweeping import write

DECK = "divider\n{}\nV1 a 0 3\nR1 a b {{r}}\n{}\n.control\nop\nprint v(b)\nquit\n.endc\n.end\n"


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def problem(text, command="cat in.txt", included="", **options):
    write(Path(), "in.txt", text)
    write(Path(), "parts.lib", included)
    files = {"template": "in.txt", "files": "parts.lib"}
    return shipped_problem("command", command=command, bounds={"r": [10, 99]}, **files, **options)


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("definition", [".param r=1000", ".PARAM q=2 R = 1k w={r}", "* .param r={r}"])
@pytest.mark.parametrize("formula", ["{2*r}", "{ r }", "{R}", "{max(r, 1k)/2}", "{r>5 ? 1 : 2}", "{{r}+r}"])
def test_a_formula_in_braces_is_refused_with_its_line(definition, formula, newline):
    with pytest.raises(UsageError, match=r"in.txt, line 5 .*\.param r=\{r\}"):
        problem(DECK.format(definition, f"R2 b 0 {formula}").replace("\n", newline))


@pytest.mark.parametrize(
    ("definition", "use", "included"),
    [
        (".param r=1000", "R2 b 0 '2*r'", ""),
        (".param r=1000", "R2 b 0 r", ""),
        (".param r=1000 double=2*r", "R2 b 0 {double}", ""),
        (".param q=1\n+ r=1000", "B1 b 0 I=v(b)/r", ""),
        (".param r=1000", ".include parts.lib", "R2 b 0 {r}"),
        (".param r={r}\n.include parts.lib", "R2 b 0 {2*r}", ".param r=1000"),
    ],
)
def test_a_stale_parameter_is_refused_however_it_is_used(definition, use, included):
    with pytest.raises(UsageError, match="r would have two values"):
        problem(DECK.format(definition, use), included=included)


@pytest.mark.skipif(not shutil.which("ngspice"), reason="needs ngspice")
@pytest.mark.parametrize(
    ("definition", "use"),
    [
        (".param r={r}", "R2 b 0 {2*r}"),
        (".param r=1000", "R2 b 0 {2*{r}} ; was {2*r}"),
        (".param r=1000", "R2 b r {r}\nR3 r 0 r={r}"),
        (".param r={r}\n.include parts.lib", "R2 b 0 {2*r}"),
    ],
)
def test_each_way_out_simulates_the_right_circuit(definition, use):
    local = ".subckt load p n\n.param r=5\nR1 p n {r}\n.ends\n" * (".include" in definition)
    divider = problem(DECK.format(definition, use), "ngspice -b in.txt", local, objective="v(b)")
    assert run(RunSpec(shipped_optimizer("random"), divider, 2, 0)).values == pytest.approx([2, 2])


@pytest.mark.parametrize(
    "text",
    [
        '{"a": {r}, "b": {"r": 1}, "c": {"text": "2*r"}}',
        "a: {r}\nb: {r: 1}",
        "echo {r} ${r} ${r:-1} ${#r} {r,s} {a..r}; { echo r; }; awk '{print r*2} {r++} {s+=r}'",
        'r = {r}\nprint(f"{2*r}")',
        "size {r}\nother {2*R} {rr+1} {a.r*2}",
    ],
)
def test_the_braces_of_other_languages_pass(text):
    assert problem(text).component.template == "in.txt"


def test_other_files_and_the_command_are_checked_too():
    with pytest.raises(UsageError, match=r"in.txt, line 2 has \{r/2\}"):
        problem("outer {r}\ninner {r/2}")
    with pytest.raises(UsageError, match=r"problem.command has \{2\*r\}"):
        problem("{r}", "echo {2*r}")
