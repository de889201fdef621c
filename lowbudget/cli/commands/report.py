"""Turn a store into a page with a verdict, and figures and tables for a paper.
Each campaign on your own problem gets a page of its own, even while it runs.

  lowbudget report
  lowbudget report optimizer=cma,turbo 'problem=bbob/*' budget=10d out=paper/results
  lowbudget report figures=false       only the page and the tables, which is much faster
  lowbudget report reference=true      the answers to the paper's claims, and your runs among the shipped ones
  lowbudget report journal=amp.jsonl   the page of a campaign that was made in Python or by a plug-in

Keys:
  out          the folder to write (default: report, in the store)
  store        the folder of results (default: outputs)
  journal      a journal to report on, in place of a store (out is then NAME-report, beside it)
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

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated

import msgspec
import pandas as pd

from lowbudget.analysis.claims import check_claims, without_fresh_seeds
from lowbudget.cli import campaign_pages, keys
from lowbudget.cli.selection import Selection
from lowbudget.cli.terminal import say, show_table, warn
from lowbudget.core.errors import UsageError
from lowbudget.core.processes import usable_cores
from lowbudget.core.wording import counted
from lowbudget.report import claims, figures, summaries
from lowbudget.report.content import Section, analyse
from lowbudget.report.layout import Layout, formats, inches
from lowbudget.report.page import page
from lowbudget.report.tables import table_files
from lowbudget.store.campaigns import campaigns
from lowbudget.store.folders import replace_files
from lowbudget.store.runs import Store
from lowbudget.store.shipped import read_pieces

_MAX_RANKINGS = 3  # with more studies, all but the largest get a line each


@dataclass(frozen=True)
class Keys(Selection):
    out: str = ""
    journal: str = ""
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
    call = keys.parse(Keys, arguments)
    if call.journal:
        return _of_journal(call, keys.pairs(arguments).keys() - {"journal", "out"})
    layout = call.layout
    store, out = Store.at(call.store), Path(call.out or Path(call.store, "report")).expanduser()
    runs, found, notes = call.load_with(campaigns(store))
    runs = campaign_pages.to_compare(runs, found)
    compares = not (found and runs.empty)
    pages, links = campaign_pages.of_store(store, found, compares)
    if not compares:
        if layout != Layout():
            raise UsageError("width, format, title, bands and highlight are only for a comparison.")
        return _write(out, pages)
    if not call.seed and (runs["source"] == "shipped").all():
        runs = without_fresh_seeds(runs)
    chosen = " ".join(f"{key}={text}" for key, text in call.filters.items())
    scope = [f"Only the runs with {chosen}."] if chosen else []
    content = analyse(runs, [*notes, *scope])
    if call.reference:  # The answers are the whole study's, whatever part of it is ranked.
        own = content.claims[content.claims["seeds"] == "own"]
        content = replace(content, claims=pd.concat([check_claims(read_pieces()), own], ignore_index=True))
        _show_answers(content.claims)
    charts = figures.charts(content, layout) if call.figures else {}
    files = {"index.html": page(content, links, store.root), **table_files(content, layout), **pages}
    replace_files(out, files, figures.file_names(charts))
    for section in content.sections:
        if len(content.sections) <= _MAX_RANKINGS or section is content.main:
            _show(section)
        else:
            say(f"{section.title}: {section.verdict.headline}")
    if len(content.claims) and not call.reference:
        say(claims.tally(content.claims))
    if runs.empty:
        say("The store has no runs yet. Try: lowbudget -m optimizer=cobyla,random 'seed=range(15)'")
    for note in content.notes:
        if note not in scope:
            warn(note)
    say(f"Report: {out / 'index.html'}", "bold")
    if charts:
        say(f"Drawing {counted(len(charts), 'figure')} in {out / 'figures'} (figures=false skips this)")
        figures.draw(charts, out, call.workers or usable_cores())
    return 0


def _of_journal(call: Keys, others: set[str]) -> int:
    if others:
        raise UsageError(f"{min(others)} is for a store. With journal, the only other key is out.")
    path = Path(call.journal).expanduser()
    pages = campaign_pages.of_journal(path)
    return _write(Path(call.out or path.with_name(f"{path.stem}-report")).expanduser(), pages)


def _write(out: Path, pages: dict[str, bytes]) -> int:
    replace_files(out, pages)
    say(f"Report: {out / 'index.html'}", "bold")
    return 0


def _show_answers(found: pd.DataFrame) -> None:
    say("The paper's claims, and what the shipped study answers", "bold")
    for line in claims.rows(found):
        say(f"{line.claim:>2}. {line.statement} {line.answer.upper()}, on {line.seeds} seeds. {line.figure}.")
    say()


def _show(section: Section) -> None:
    verdict, table = section.verdict, summaries.ranking(section.verdict, brief=True)
    say(f"{section.title}: {verdict.headline}", "bold")
    for sentence in (*verdict.evidence, *verdict.caveats):
        say(sentence)
    say()
    show_table(table.headers, table.rows, table.text_columns)
    say(f"{table.note}\n" if table.note else "")
