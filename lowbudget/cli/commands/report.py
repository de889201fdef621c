"""Turn a store into a page with a verdict, and figures and tables for a paper.
Each campaign on your own problem gets a page of its own, even while it runs.

  lowbudget report
  lowbudget report optimizer=cma,turbo 'problem=bbob/*' budget=10d out=paper/results
  lowbudget report figures=false       only the page and the tables, which is faster
  lowbudget report reference=true      the answers to the paper's claims, and your runs among the shipped ones
  lowbudget report journal=amp.jsonl   the page of a campaign that was made in Python or by a plug-in
  lowbudget report follow=true         keep a running campaign's page current, in the browser too

Keys:
  out          the folder to write (default: report, in the store)
  store        the folder of results (default: outputs)
  journal      a journal to report on, in place of a store (out is then NAME-report, beside it)
  follow       whether to write campaigns' pages again until they finish (default: false)
  optimizer    names with commas; * stands for any text
  problem      names with commas; * stands for any text
  problem.dim  dimensions with commas
  problem.protocol, problem.neural_factor, problem.scale
               values with commas; each leaves only runs on Gym
  budget       budgets with commas, such as 10d,200
  seed         seeds with commas, range(N), or a preset such as paper
  reference    add the shipped runs on your cases, or all if you have none (default: false)
  figures      whether to draw the figures (default: true)
  width        of figures and LaTeX tables: page, column, or inches (default: page)
  format       of figures: pdf, png or svg, with commas (default: pdf,png)
  title        in place of each figure's own; title= leaves it out
  bands        whether figures show uncertainty (default: where it stays readable)
  highlight    the optimizer that stands out in figures
  workers      processes that draw them (default: the cores it may use)
"""

import math
import shlex
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, TypeVar

import msgspec
import pandas as pd
import pyarrow as pa
from rich.progress import track

from lowbudget.analysis.claims import check_claims, has_the_papers_problems, without_fresh_seeds
from lowbudget.analysis.grouping import without_head_starts
from lowbudget.cli import keys, rankings
from lowbudget.cli.follow import keep_current, sizes
from lowbudget.cli.selection import Selection
from lowbudget.cli.terminal import console, say, warn
from lowbudget.core.errors import UsageError
from lowbudget.core.wording import counted
from lowbudget.report import claims
from lowbudget.report.content import Progress, ReportContent, analyse
from lowbudget.report.layout import Layout, formats, inches
from lowbudget.report.openings import unfinished_openings
from lowbudget.report.page import page
from lowbudget.report.tables import table_files
from lowbudget.store import activity, snapshots
from lowbudget.store.campaigns import campaigns
from lowbudget.store.folders import replace_files
from lowbudget.store.index import Index
from lowbudget.store.privacy import Names, public_table
from lowbudget.store.runs import Store
from lowbudget.store.shipped import read_pieces
from lowbudget.system.processes import usable_cores

T = TypeVar("T")

_MANY_RUNS = 20_000  # a report on more takes seconds, and says what it is doing


@dataclass(frozen=True)
class ReportKeys(Selection):
    out: str = ""
    journal: str = ""
    follow: bool = False
    figures: bool = True
    workers: Annotated[int, msgspec.Meta(ge=1)] | None = None
    width: str = "page"
    format: str = "pdf,png"
    title: str | None = None
    bands: bool | None = None
    highlight: str | None = None

    @property
    def layout(self) -> Layout:
        layout = Layout(inches(self.width), formats(self.format), self.title, self.bands, self.highlight)
        if not self.figures and layout != Layout(layout.width):
            raise UsageError("format, title, bands and highlight are for figures. Leave out figures=false.")
        return layout


def run(arguments: list[str]) -> int:
    call = keys.parse(ReportKeys, arguments)
    if call.journal:
        return _of_journal(call, keys.pairs(arguments).keys() - {"journal", "out", "follow"})
    layout = call.layout
    store, out = Store.at(call.store), Path(call.out or Path(call.store, "report")).expanduser()
    if call.follow:
        return _follow(call, store, out, keys.pairs(arguments).keys())
    if call.reference:
        say("Reading the shipped runs")
    runs, found, notes = call.load(campaigns(store), lean=True)
    pa.default_memory_pool().release_unused()  # or NumPy cannot use what reading has freed
    pages: dict[str, bytes] = {}
    links: dict[str, str] = {}
    if found:
        from lowbudget.cli import campaign_pages  # their models take a second to import

        runs = campaign_pages.to_compare(runs, found)
        pages, links = campaign_pages.of_store(store, found, compares=not runs.empty)
        if runs.empty:
            if layout != Layout():
                raise UsageError("width, format, title, bands and highlight are only for a comparison.")
            return _write(out, pages)
    layout.check(runs["optimizer"].unique())
    chosen = " ".join(f"{key}={text}" for key, text in call.filters.items())
    names = Names.of_table(runs, Index.of(store))
    layout = replace(layout, highlight=layout.highlight and names.public(layout.highlight))
    said = [*notes, *[f"Only the runs with {chosen}."] * bool(chosen)]
    content = _compare(call, public_table(runs, names), list(map(names.public, said)))
    files = {
        "index.html": page(content, links, _stage("Writing the page", runs)),
        **table_files(content, layout, _stage("Writing the tables", runs)),
        **pages,
    }
    charts = {}
    if call.figures:
        from lowbudget.report import figures  # and Matplotlib with it

        charts = figures.charts(content, layout)
    for note in (*notes, *without_head_starts(runs)[1], *unfinished_openings(content.runs)):
        warn(note)
    _write(out, files, later=[f"{name}.{suffix}" for name in charts for suffix in layout.formats])
    if charts:
        say(f"Drawing {counted(len(charts), 'figure')} in {out / 'figures'} (figures=false skips this)")
        for _ in _tracked(figures.draw(charts, out, call.workers or usable_cores()), len(charts)):
            pass
    return 0


def _compare(call: ReportKeys, runs: pd.DataFrame, notes: list[str]) -> ReportContent:
    """Says what it finds as soon as it has it."""
    whole = None
    if not call.seed and (runs["source"] == "shipped").all():
        whole, runs = None if call.filters else runs, without_fresh_seeds(runs)
    answers = _answers(runs, whole) if call.reference and has_the_papers_problems(runs) else None
    content = analyse(runs, notes, _stage(f"Comparing {counted(len(runs), 'run')}", runs), answers)
    if content.main:
        rankings.show({each.title: each.verdict for each in content.sections}, content.main.title)
    else:
        say(
            "The store has no runs yet to compare. Try: lowbudget -m optimizer=cobyla,random 'seed=range(15)'"
        )
    if len(content.claims) and not call.reference:
        say(claims.tally(content.claims))
    return content


def _of_journal(call: ReportKeys, others: set[str]) -> int:
    if others:
        raise UsageError(
            f"{min(others)} is for a store. With journal, the only other keys are out and follow."
        )
    from lowbudget.cli import campaign_pages

    path = Path(call.journal).expanduser()
    out = Path(call.out or path.with_name(f"{path.stem}-report")).expanduser()
    if not call.follow:
        return _write(out, campaign_pages.of_journal(snapshots.read(path)))

    def edition(goes_on: bool) -> tuple[dict[str, bytes], bool]:
        return campaign_pages.of_journal(kept := snapshots.read(path), goes_on), kept.complete

    keep_current(out, edition, lambda: sizes([path]))
    return _written(out)


def _follow(call: ReportKeys, store: Store, out: Path, given: Iterable[str]) -> int:
    from lowbudget.cli import campaign_pages

    if others := set(given) - {"follow", "store", "out", *call.filters}:
        raise UsageError(f"{min(others)} is for a comparison, and follow is for campaigns. Leave one out.")

    def edition(goes_on: bool) -> tuple[dict[str, bytes], bool]:
        runs, found, _ = call.load(campaigns(store), lean=True)
        if not found:
            raise UsageError(f"follow is for campaigns on your own problem, and {store.root} has none yet.")
        if not campaign_pages.to_compare(runs, found).empty:
            run = found[0].settings
            only = shlex.join([f"problem={run.problem}", f"optimizer={run.optimizer}", f"seed={run.seed}"])
            raise UsageError(f"follow is for campaigns, and this report would be a comparison. Add {only}")
        pages = campaign_pages.of_store(store, found, compares=False, followed=goes_on)[0]
        return pages, all(each.kept.complete for each in found)

    keep_current(out, edition, lambda: (sizes(list(store.journals.glob("*.jsonl"))), activity.running(store)))
    return _written(out)


def _write(out: Path, files: dict[str, bytes], later: Iterable[str] = ()) -> int:
    replace_files(out, files, later)
    return _written(out)


def _written(out: Path) -> int:
    say(f"Report: {out / 'index.html'}", "bold")
    return 0


def _answers(runs: pd.DataFrame, whole: pd.DataFrame | None) -> pd.DataFrame:
    """Shows the whole shipped study's, whatever part of it is ranked, and adds those of the user's runs."""
    found = check_claims(read_pieces() if whole is None else whole)
    if (runs["source"] != "shipped").any():
        found = pd.concat([found, check_claims(runs)], ignore_index=True)
    say("The paper's claims, and what the shipped study answers", "bold")
    for line in claims.rows(found):
        say(f"{line.claim:>2}. {line.statement} {line.answer.upper()}. {line.finding}")
    say(claims.key())
    say()
    return found


def _stage(words: str, runs: pd.DataFrame) -> Progress:
    """Where no bar can be shown, as in a log, it counts in quarters."""

    def follow(items: Sequence[T]) -> Iterable[T]:
        for done, item in enumerate(_tracked(items, len(items))):
            is_due = not done or (not console().is_terminal and done % math.ceil(len(items) / 4) == 0)
            if is_due and len(runs) > _MANY_RUNS:
                say(f"  {done} of {len(items)}" if done else words)
            yield item

    return follow


def _tracked(items: Iterable[T], count: int) -> Iterable[T]:
    """On a terminal, a bar shows how many are done."""
    return track(items, "", count, console=console(), transient=True) if console().is_terminal else items
