"""Tables for people: the same cells go to the terminal, the page and LaTeX."""

import math
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from lowbudget.analysis import Verdict
from lowbudget.analysis.rows import rows_of
from lowbudget.analysis.runtimes import scorings
from lowbudget.analysis.verdicts import MUCH_CHEAPER
from lowbudget.core.space import Array
from lowbudget.core.suite import ANY_VALUE
from lowbudget.core.wording import counted, duration, figure
from lowbudget.report.content import StudySection, Subset, TargetTables, labelled, natural
from lowbudget.report.marks import IMPORTED, PARTIAL, SHIPPED

NOTHING = "\N{EN DASH}"
_ERT_TARGET = 1.0  # low budgets seldom reach the later ones


class Summary(NamedTuple):
    headers: list[str]
    rows: list[list[str]]
    note: str = ""
    text_columns: int = 1
    """So many columns at the left are words, and the others numbers."""


def ranking(verdict: Verdict, brief: bool = False) -> Summary:
    """A `brief` one fits a terminal."""
    rows = rows_of(verdict.ranking)
    partial = not all(row.complete for row in rows)
    infeasible, undecided = any(row.infeasible for row in rows), verdict.ranking["seeds_needed"].count()
    # Not all columns fit a page. Where one says more than another, it takes that one's place.
    is_left_out = {
        "95% interval": brief and partial,
        "Gap": brief and not partial,
        "p (Holm)": brief,
        "Seeds needed": brief or not undecided,
        "Mean rank": brief or undecided,
        "Timed out": infeasible and not any(row.timeouts for row in rows),
        "Infeasible": not infeasible,
        "Thinking": brief,
    }
    cells = [_ranking_cells(row, "Targets" if verdict.by_targets else "Wins") for row in rows]
    headers = [header for header in cells[0] if not is_left_out.get(header)]
    notes = {
        f"* {PARTIAL}: go by its gap, not its score": partial,
        IMPORTED: any(row.imported for row in rows),
        SHIPPED: any(row.shipped for row in rows) and not brief,
    }
    note = "; ".join(words for words, applies in notes.items() if applies)
    return Summary(headers, [[row[header] for header in headers] for row in cells], note, text_columns=3)


def _ranking_cells(row: Any, score: str) -> dict[str, str]:
    return {
        "Rank": NOTHING if pd.isna(row.rank) else str(row.rank),
        "Optimizer": row.optimizer + "*" * (not row.complete) + "†" * row.imported,
        "Standing": row.standing,
        score: _percent(row.score),
        "95% interval": interval(row.low, row.high),
        "Gap": _number(100 * row.gap, "+z.1f"),
        "p (Holm)": "< 0.001" if row.p_holm < 0.001 else _number(row.p_holm, ".3f"),
        "Seeds needed": NOTHING if pd.isna(row.seeds_needed) else f"{row.seeds_needed:,}",
        "Mean rank": _number(row.mean_rank, ".2f"),
        "Runs": f"{row.runs:,}",
        "Failed": f"{row.failed:,}",
        "Timed out": f"{row.timeouts:,}",
        "Infeasible": f"{row.infeasible:,}",
        "Restarts": f"{row.restarts:,}",
        "Thinking": _seconds(row.seconds) + "‡" * row.shipped,
    }


def interval(low: float, high: float) -> str:
    """Of a share, in percent."""
    return NOTHING if math.isnan(low) else f"{100 * low:.1f} to {100 * high:.1f}"


def shares(targets: TargetTables, verdict: Verdict) -> Summary:
    """The ECDF's height at the budget, in each dimension."""
    ends = heights(targets.ecdf)
    counts = _at_one_target(targets.ert).groupby(["optimizer", "dim"])["runs"].sum()
    ends = ends.join(counts, on=["optimizer", "dim"])
    cells = [
        _percent(row.share) + (fewer if row.complete else "*")
        for row, fewer in zip(rows_of(ends), _fewer_runs(ends), strict=True)
    ]
    imported = verdict.ranking.set_index("optimizer")["imported"]
    notes = [f"* {PARTIAL}"] * (not ends["complete"].all()) + [IMPORTED] * bool(imported.any())
    table = _by_dimension(ends, cells, imported.index, "; ".join(notes))
    return table._replace(rows=[[name + "†" * bool(imported[name]), *rest] for name, *rest in table.rows])


def solved(profile: pd.DataFrame, view: Subset) -> Summary:
    """The height of each data profile at the budget."""
    ends = rows_of(profile[profile["gradients"] == profile["gradients"].max()])
    cells: dict[str, list[str]] = {}
    for row in ends:
        cells.setdefault(row.optimizer, [row.optimizer + "*" * (not row.complete)]).append(
            _percent(row.share)
        )
    headers = ["Optimizer", *(f"{tolerance:g}" for tolerance in profile["tolerance"].unique())]
    note = "Problems solved within the budget, down to these shares of a random point's regret"
    note += f", of {view.profile_scope}" * bool(view.profile_scope)
    note += f"; * {PARTIAL}" * (not profile["complete"].all())
    return Summary(headers, [cells[name] for name in view.optimizers if name in cells], note)


def heights(ecdf: pd.DataFrame) -> pd.DataFrame:
    return ecdf[ecdf["evaluations"] == ecdf["budget"]].drop(columns="evaluations")


def sensitivity(targets: TargetTables, view: Subset) -> Summary:
    """The mean over the problems in the leader's dimensions. An optimizer that lacks one has no such mean."""
    table, ways = targets.sensitivity_by_function, list(scorings(targets.suite, targets.targets))
    table = table[table["label"].isin(view.problems)]
    dims = sorted(table["dim"][table["optimizer"] == view.optimizers[0]].unique())
    table = table[table["dim"].isin(dims)]
    whole = table.groupby("optimizer").size() == (count := table["label"].nunique())
    means = table.groupby("optimizer")[ways].mean()[whole]
    places = means.round(12).rank(ascending=False, method="min")
    cells = {
        name: list(map(_placed, *both))
        for name, *both in zip(means.index, means.to_numpy(), places.to_numpy(), strict=True)
    }
    rows = [[name, *cells[name]] for name in view.optimizers if name in cells]
    places_run = ", ".join(f"{dim}-D" for dim in dims)
    note = f"On {counted(count, 'problem')}" if targets.over_dims else f"In {places_run}"
    note += "" if whole.all() else f". Left out, as not run on all of that: {', '.join(whole.index[~whole])}"
    return Summary(["Optimizer", *(name.capitalize() for name in ways)], rows, note)


def running_times(targets: TargetTables) -> dict[str, Summary]:
    """For each problem, the ERT to each target and the number of runs that reached it."""
    rows: dict[str, dict[str, list[str]]] = {}
    for row in rows_of(labelled(targets.ert)):
        rows.setdefault(row.label, {}).setdefault(row.optimizer, [row.optimizer]).append(_ert(row))
    headers = [
        "Optimizer",
        *("Feasible" if each == ANY_VALUE else f"{each:g}" for each in targets.ert["target"].unique()),
    ]
    return {label: Summary(headers, list(own.values())) for label, own in rows.items()}


def running_times_by_dimension(targets: TargetTables, order: Iterable[str]) -> dict[int, Summary]:
    """The ERT to one target, with a row for each function and a column for each optimizer, to fit a page."""
    order, tables, ert = list(order), {}, _at_one_target(targets.ert)
    for dim, part in (ert.assign(dim=0) if targets.over_dims else ert).groupby("dim"):
        cells = {(row.problem, row.optimizer): _ert(row) for row in rows_of(part)}
        present = set(part["optimizer"])
        names = [name for name in order if name in present]
        rows = [
            [problem, *(cells.get((problem, name), "not run") for name in names)]
            for problem in sorted(part["problem"].unique(), key=natural)
        ]
        target = part["target"].iloc[0]
        note = f"Expected evaluations to a regret of {target:g} (runs that got there); {NOTHING}: none did"
        tables[int(str(dim))] = Summary(["Function", *names], rows, note)
    return tables


def _at_one_target(ert: pd.DataFrame) -> pd.DataFrame:
    targets = ert["target"].unique()
    return ert[ert["target"] == targets[np.abs(np.log(targets / _ERT_TARGET)).argmin()]]


def winning_rates(rates: pd.DataFrame) -> Summary:
    """Columns are numbered like the rows, so that the table stays narrow."""
    cells = zip(rates.index, percent_cells(rates.to_numpy()), strict=True)
    rows = [[f"{number}. {name}", *row] for number, (name, row) in enumerate(cells, start=1)]
    return Summary(["Wins (%) against", *map(str, range(1, len(rows) + 1))], rows)


def percent_cells(shares: Array) -> list[list[str]]:
    texts = np.array([*map(str, range(101)), NOTHING], object)
    return texts[np.nan_to_num(np.rint(100 * shares), nan=-1).astype(int)].tolist()


def times(section: StudySection) -> Summary:
    """The paper's Tables I and II: the seconds of all runs together, in each dimension."""
    table = section.times
    cells = [figure(row.total) + fewer for row, fewer in zip(rows_of(table), _fewer_runs(table), strict=True)]
    most = table.groupby("dim")["runs"].max()
    note = f"Runs in each total: {', '.join(f'{runs:,} in {dim}-D' for dim, runs in most.items())}"
    summary = _by_dimension(table, cells, section.verdict.ranking["optimizer"], note if len(table) else "")
    return _with_clocks(summary, section.verdict)


def break_even(verdict: Verdict, every_rival: bool = False) -> Summary:
    """Each optimizer against the best-placed one that thinks at most half as long, or against all such.

    The note accounts for those without a row.
    """
    ranking = rows_of(verdict.ranking)
    place = {row.optimizer: index for index, row in enumerate(ranking)}
    tests = verdict.comparisons
    won = tests["different"].to_numpy() & (tests["difference"].to_numpy() > 0)
    ahead = set(zip(*(tests[key].array[won].tolist() for key in ("optimizer", "opponent")), strict=True))
    pairs = [
        row for row in rows_of(verdict.break_even) if row.cost_ratio >= MUCH_CHEAPER and row.same_machine
    ]
    rows: list[list[str]] = []
    for row in sorted(pairs, key=lambda row: (place[row.optimizer], place[row.cheaper])):
        needed, slow = NOTHING, "worse" if (row.cheaper, row.optimizer) in ahead else "no proven gain"
        if (row.optimizer, row.cheaper) in ahead:
            slow = _worth_it(row.seconds)
            needed = _number(row.budget_needed, ".0%")
        if every_rival or not rows or rows[-1][0] != row.optimizer:
            rows.append([row.optimizer, row.cheaper, slow, needed, _number(row.cost_ratio, ",.0f")])
    headers = ["Optimizer", "Cheaper rival", "Worth it", "Budget needed", "Cost ratio"]
    note = _without_a_rival(ranking, {row.optimizer for row in pairs})
    return _with_clocks(Summary(headers, rows, note, text_columns=3), verdict)


def _without_a_rival(ranking: list[Any], paired: set[str]) -> str:
    left: dict[str, list[str]] = {}
    for row in ranking:
        if row.optimizer not in paired:
            why = "No rival on the same machine and cases thinks half as long"
            left.setdefault("Not timed" if math.isnan(row.seconds) else why, []).append(row.optimizer)
    return ". ".join(f"{why}: {', '.join(names)}" for why, names in left.items())


def _worth_it(seconds: float) -> str:
    if math.isinf(seconds):
        return "never"
    return f"if an evaluation takes over {duration(seconds)}" if seconds else "always"


def _with_clocks(summary: Summary, verdict: Verdict) -> Summary:
    """Mark the optimizers whose times are not from this machine."""
    table, names = verdict.ranking, summary.text_columns
    marked = {name: f"{name}‡" for name in table["optimizer"].array[table["shipped"].to_numpy()].tolist()}
    rows = [[*map(marked.get, row[:names], row[:names]), *row[names:]] for row in summary.rows]
    notes = [summary.note, SHIPPED * (rows != summary.rows)]
    return summary._replace(rows=rows, note="; ".join(filter(None, notes)))


def _fewer_runs(table: pd.DataFrame) -> list[str]:
    """For each row, its number of runs if another optimizer has more in that dimension."""
    most = table.groupby("dim")["runs"].transform("max")
    return [
        f" ({counted(runs, 'run')})" * (runs < full) for runs, full in zip(table["runs"], most, strict=True)
    ]


def _by_dimension(table: pd.DataFrame, cells: list[str], order: Iterable[str], note: str) -> Summary:
    found = dict(zip(zip(table["optimizer"], table["dim"], strict=True), cells, strict=True))
    dims, present = sorted(table["dim"].unique()), set(table["optimizer"])
    rows = [[name, *(found.get((name, dim), NOTHING) for dim in dims)] for name in order if name in present]
    return Summary(["Optimizer", *(f"{dim}-D" for dim in dims)], rows, note)


def _ert(row: Any) -> str:
    return f"{row.ert:,.0f} ({row.successes}/{row.runs})" if row.successes else NOTHING


def _number(value: float, form: str) -> str:
    return format(value, form) if math.isfinite(value) else NOTHING


def _percent(share: float) -> str:
    return _number(share, ".1%")


def _placed(share: float, place: float) -> str:
    return NOTHING if math.isnan(share) else f"{share:.1%} ({place:.0f})"


def _seconds(seconds: float) -> str:
    return NOTHING if math.isnan(seconds) else duration(seconds)
