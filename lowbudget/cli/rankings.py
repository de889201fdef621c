"""Verdicts and rankings in the terminal, after a sweep as after a report."""

from collections.abc import Mapping

from lowbudget.analysis import Verdict
from lowbudget.cli.terminal import say, show_table
from lowbudget.report import summaries

_MAX_RANKINGS = 3  # with more studies, all but the largest get a line each


def show(verdicts: Mapping[str, Verdict], largest: str) -> None:
    """`verdicts` has each study's, by its title."""
    for title, verdict in verdicts.items():
        if len(verdicts) > _MAX_RANKINGS and title != largest:
            say(f"{title}: {verdict.headline}")
            continue
        say(f"{title}: {verdict.headline}", "bold")
        for sentence in (*verdict.evidence, *verdict.caveats):
            say(sentence)
        say()
        table = summaries.ranking(verdict, brief=True)
        show_table(table.headers, table.rows, table.text_columns)
        say(f"{table.note}\n" if table.note else "")
