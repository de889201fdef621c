"""Write a store's runs for other tools.

  lowbudget export format=csv out=runs.csv
  lowbudget export format=parquet out=runs.parquet optimizer=cma,turbo
  lowbudget export table=evaluations           also those of runs that are not finished
  lowbudget export format=coco out=exdata      then: python -m cocopp exdata/*

Keys:
  format   csv or parquet: the table of lowbudget.load, one row a run
           coco: the BBOB runs, in a folder for each optimizer and budget
           (default: parquet if out ends so, else csv)
  table    runs, or evaluations: one row an evaluation, as in lowbudget.trace (default: runs)
  out      the file or folder (default: TABLE.csv, TABLE.parquet or coco, in the store)
  store    the folder of results (default: outputs)
  optimizer, problem, budget, seed, reference
           which runs; these and the other filters are those of report
"""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import pandas as pd

from lowbudget.analysis.grouping import Study, studies, without_head_starts
from lowbudget.campaign.front import front_of
from lowbudget.cli import keys
from lowbudget.cli.selection import Selection
from lowbudget.cli.terminal import say, warn
from lowbudget.core.errors import UsageError
from lowbudget.core.suite import BBOB
from lowbudget.core.wording import counted
from lowbudget.store.campaigns import ahead_of_the_store, campaigns
from lowbudget.store.coco_export import as_coco
from lowbudget.store.export import write_table
from lowbudget.store.files import replacing
from lowbudget.store.folders import file_names, replace_files
from lowbudget.store.index import Index
from lowbudget.store.privacy import Names, names_in, public_table
from lowbudget.store.runs import Store
from lowbudget.store.traces import AllEvaluations

_ENDINGS = {".csv", ".json", ".parquet", ".tsv", ".xls", ".xlsx"}


@dataclass(frozen=True)
class ExportKeys(Selection):
    format: Literal["csv", "parquet", "coco"] = "csv"
    table: Literal["runs", "evaluations"] = "runs"
    out: str = ""


def run(arguments: list[str]) -> int:
    call = keys.parse(ExportKeys, arguments)
    kind = (
        "parquet" if call.out.endswith(".parquet") and "format" not in keys.pairs(arguments) else call.format
    )
    out = Path(
        call.out or Path(call.store, "coco" if kind == "coco" else f"{call.table}.{kind}")
    ).expanduser()
    if call.table == "evaluations" and (kind == "coco" or call.reference):
        raise UsageError("table=evaluations goes with neither format=coco nor reference=true.")
    if kind != "coco" and out.suffix.lower() in _ENDINGS - {f".{kind}"}:
        raise UsageError(f"{out} would hold {kind.upper()} under another ending. Name a .{kind} file.")
    store = Store.at(call.store)
    index = Index.of(store)
    begun = ahead_of_the_store(index)
    runs, journals, notes = call.load([*campaigns(store), *begun.values()], lean=call.table != "runs")
    for note in notes:
        warn(note)
    names = Names.of_table(runs, index, names_in(journals))
    if kind == "coco":
        _write_coco(public_table(runs, names), out)
        return 0
    if out.is_dir() or (out.exists() and out.suffix != f".{kind}"):
        raise UsageError(f"{out} exists and is no .{kind} file. Name another with out=.")
    parts: Iterable[pd.DataFrame]
    samples: Iterable[pd.DataFrame]
    if call.table == "runs":
        parts = samples = [public_table(runs, names)]
    else:
        made = AllEvaluations(runs["run_id"], journals, index, front_of)
        del runs
        parts, samples = ((public_table(part, names) for part in each) for each in (made, made.samples()))
    with replacing(out) as file:
        rows = write_table(file, kind, parts, samples)
    say(f"Wrote {counted(rows, call.table.removesuffix('s'))} to {out}")
    if call.table == "runs" and (left := begun.keys() & {each.settings.run_id for each in journals}):
        say(f"For the evaluations of {counted(len(left), 'unfinished run')} too, add table=evaluations.")
    return 0


def _write_coco(runs: pd.DataFrame, out: Path) -> None:
    runs, notes = without_head_starts(runs)
    for note in notes:
        warn(note)
    numbers = {name: number for number, name in enumerate(BBOB.members, start=1)}
    functions = runs["problem"].map(numbers).where(runs["suite"] == BBOB.name)
    bbob = runs.assign(function=functions.astype("Int64")).dropna(subset="function")
    if bbob.empty:
        raise UsageError("COCO's format is for runs on bbob/f1 to bbob/f24, and there is none.")
    found = studies(bbob)
    solvers = [
        (f"{name} {_setting(study)}" if len(found) > 1 else str(name), own)
        for study in found
        for name, own in study.runs.groupby("optimizer")
    ]
    folders = file_names(name for name, _ in solvers)
    files = {
        f"{folders[name]}/{file}": data
        for name, own in solvers
        for file, data in as_coco(own, folders[name]).items()
    }
    replace_files(out, files)
    if len(bbob) < len(runs):
        warn(f"Left out: {counted(len(runs) - len(bbob), 'run')} on other problems than BBOB.")
    say(f"Wrote {counted(len(bbob), 'run')} to {out}: {', '.join(folders.values())}")


def _setting(study: Study) -> str:
    """What tells one optimizer's studies on BBOB apart."""
    rounds = study.runs["parallel"].iloc[0]
    budget = f"{study.level and study.level.short}"
    return f"{budget} in rounds of {rounds}" if rounds > 1 else budget
