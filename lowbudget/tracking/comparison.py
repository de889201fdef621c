"""A set of runs as one W&B run of tables and charts. Every number comes from `analysis`."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

from lowbudget import analysis
from lowbudget.analysis import Study, Verdict
from lowbudget.analysis.grouping import without_head_starts
from lowbudget.core.record import Record
from lowbudget.core.wording import counted
from lowbudget.store.privacy import Names, error_type
from lowbudget.store.tables import runs_table
from lowbudget.tracking import figures
from lowbudget.tracking.messages import MAX_ROWS, Content, Figure, Lines, Media, Section, Table
from lowbudget.tracking.runs import RESULTS, SETTINGS

_MAX_KEY = 80
_ROOM = {"figures": 12, "ecdf": 12, "loss": 4, "convergence": 6}  # each chart is a file, and a panel to load


class Comparison:
    """`content` is the W&B run, and `sections` and `tables` say what of it a Report can show."""

    def __init__(self, name: str, records: Sequence[Record], names: Names) -> None:
        self._public = names.public
        self._used: Counter[str] = Counter()
        runs = runs_table(records)
        fresh, notes = without_head_starts(runs)
        studies = sorted(analysis.studies(fresh), key=lambda study: -len(study.runs))
        verdicts = {study: analysis.verdict(study.runs, pool=True) for study in studies}
        rates = {study: analysis.winning_rates(study.runs, pool=True) for study in studies}
        self.sections = [self._section(study, studies, verdicts[study], rates[study]) for study in studies]
        self.tables = dict(self._tables(runs, verdicts, rates))
        charts = {key: item for section in self.sections for key, item in section.media.items()}
        config = {
            f"{column}s": [self._public(each) if isinstance(each, str) else each for each in values]
            for column in ("optimizer", "problem", "dim", "budget")
            if (values := sorted(set(runs[column].tolist())))
        }
        said = (" ".join([f"{s.title}:", s.headline, *s.sentences]) for s in self.sections)
        summary = {
            "verdict": "\n".join([*said, *map(self._public, notes)]),
            "runs_in_all": len(runs),
            "runs_done": int((runs["status"] == "done").sum()),
        }
        self.content = Content(name, "comparison", config, summary, [], self.tables | charts)

    def _tables(
        self, runs: pd.DataFrame, verdicts: dict[Study, Verdict], rates: dict[Study, pd.DataFrame]
    ) -> Iterator[tuple[str, Media]]:
        """All studies share each table, so that a sweep has few files however many budgets it has."""
        rankings = {study: each.ranking.assign(measure=each.measure) for study, each in verdicts.items()}
        matrices = {study: each.add_prefix("vs ").reset_index() for study, each in rates.items()}
        errors = runs["error"].map(error_type, na_action="ignore")
        frames = {
            "ranking": _stacked(rankings),
            "winning_rates": _stacked(matrices),
            "cost": analysis.times(without_head_starts(runs)[0]),
            "runs": runs[[*SETTINGS, *RESULTS]].assign(error=errors),
        }
        for key, frame in frames.items():
            for part, start in enumerate(range(0, len(frame), MAX_ROWS), start=1):
                yield key if part == 1 else f"{key}_{part}", self._table(frame[start : start + MAX_ROWS])

    def _section(self, study: Study, studies: list[Study], verdict: Verdict, rates: pd.DataFrame) -> Section:
        title, media = self._public(study.title), dict[str, Media]()
        sentences = [self._public(sentence) for sentence in (*verdict.evidence, *verdict.caveats)]
        suite = [other.runs for other in studies if other.suite == study.suite]
        by_budget = len(suite) > 1 and suite[0] is study.runs
        offers: dict[str, tuple[int, Iterator[Lines | Figure]]] = {
            "figures": (3 * (len(rates) > 1), self._figures(title, verdict, rates)),
            "ecdf": (study.runs["dim"].nunique() * study.by_targets, self._ecdfs(study)),
            "loss": (by_budget and len(_problems(study.runs)), self._losses(study, suite)),
            "convergence": (len(_problems(study.runs)), self._convergence(study)),
        }
        left_out = 0
        for kind, (count, charts) in offers.items():
            shown = min(count, _ROOM[kind] - self._used[kind])
            left_out += count - shown
            for chart in islice(charts, shown):
                self._used[kind] += 1
                words = "_".join(re.findall("[a-z0-9]+", chart.title.lower()))[:_MAX_KEY]
                media[f"{kind}/{self._used[kind]:02}_{words}"] = chart
        if left_out:
            sentences.append(f"The local report has {counted(left_out, 'more chart')} of this study.")
        return Section(title, self._public(verdict.headline), sentences, media)

    def _figures(self, title: str, verdict: Verdict, rates: pd.DataFrame) -> Iterator[Figure]:
        yield figures.ranking(verdict, title, self._public)
        yield figures.winning_rates(rates, title, self._public)
        yield figures.cost(verdict, title, self._public)

    def _ecdfs(self, study: Study) -> Iterator[Lines]:
        for dim, part in analysis.ecdf(study.runs).groupby("dim"):
            title = f"Share of targets reached: {study.title}, {dim}-D"
            title += "" if part["complete"].all() else " (not every optimizer has every function)"
            part = part.assign(log10_evaluations_per_dim=np.log10(part["evaluations"] / part["dim"]))
            yield self._lines(title, part, "log10_evaluations_per_dim", "share")

    def _losses(self, study: Study, suite: list[pd.DataFrame]) -> Iterator[Lines]:
        table = analysis.loss_by_budget(pd.concat(suite))
        for problem, dim in _problems(study.runs):
            part = table[(table["problem"] == problem) & (table["dim"] == dim)]
            title = f"Mean loss by budget: {_label(study, problem, dim)}"
            yield self._lines(title, part, "budget", "loss", logarithmic=study.by_targets)

    def _convergence(self, study: Study) -> Iterator[Lines]:
        runs = study.runs
        for problem, dim in _problems(runs):
            part = analysis.convergence(runs[(runs["problem"] == problem) & (runs["dim"] == dim)])
            title = f"Median best loss so far: {_label(study, problem, dim)}, {study.budget}"
            yield self._lines(title, part, "evaluations", "median", logarithmic=study.by_targets)

    def _lines(self, title: str, frame: pd.DataFrame, x: str, y: str, logarithmic: bool = False) -> Lines:
        """W&B's chart has linear axes only, so a logarithm is a column of its own."""
        if logarithmic:
            frame, y = frame.assign(**{f"log10_{y}": np.log10(frame[y])}), f"log10_{y}"
        frame = frame[np.isfinite(frame[y].astype(float))]
        if len(frame) > MAX_ROWS:  # thin each line, counting from its end
            stride = math.ceil(2 * len(frame) / MAX_ROWS)
            frame = frame[frame.groupby("optimizer").cumcount(ascending=False) % stride == 0]
        return Lines(self._public(title), self._table(frame), x, y)

    def _table(self, frame: pd.DataFrame) -> Table:
        columns = [list(map(self._cell, column.tolist())) for _, column in frame.items()]
        return Table(list(map(self._public, frame.columns)), list(map(list, zip(*columns, strict=True))))

    def _cell(self, value: Any) -> Any:
        if isinstance(value, str):
            return self._public(value)
        return None if value is None or value is pd.NA or not math.isfinite(value) else value


def _stacked(tables: dict[Study, pd.DataFrame]) -> pd.DataFrame:
    if not tables:
        return pd.DataFrame()
    stack = pd.concat({study.title: table for study, table in tables.items()}, names=["study", None])
    return stack.reset_index("study")


def _label(study: Study, problem: str, dim: int) -> str:
    """With the variant, since the charts of all studies stand side by side."""
    variant = study.runs["variant"][study.runs["problem"] == problem].iloc[0]
    rounds = study.runs["parallel"].iloc[0]
    return ", ".join(filter(None, [problem, variant, f"{dim}-D", f"rounds of {rounds}" * int(rounds > 1)]))


def _problems(runs: pd.DataFrame) -> list[tuple[str, int]]:
    """With f2 before f10."""
    found = set(zip(runs["problem"], runs["dim"].tolist(), strict=True))
    return sorted(found, key=lambda problem: (problem[1], len(problem[0]), problem[0]))
