"""Who wins where: the numbers of the page's table of optimizers by problems."""

from typing import Any

from lowbudget.analysis.runtimes import groups_of
from lowbudget.core.suite import Suite
from lowbudget.report.content import Subset, natural
from lowbudget.report.explanations import problem_words

_DECIMALS = 7  # overview.js takes scores that differ by less than this rounding as equal


def overview(view: Subset, suite: Suite) -> list[dict[str, Any]] | None:
    """Scores are in the order of the ranking. None if there is only one problem or optimizer."""
    table = view.by_problem
    if min(table.scores.shape) < 2:
        return None
    places = {group: place for place, group in enumerate(suite.groups)}
    rows = sorted(
        zip(groups_of(table.problems, suite), table.problems, table.labels, table.parts, strict=True),
        key=lambda row: (places.get(row[0], len(places)), natural(row[1])),
    )
    return [
        {
            "label": label,
            "words": problem_words(name, suite),
            "group": group if suite.groups else "",
            "parts": parts.round(_DECIMALS).tolist(),
        }
        for group, name, label, parts in rows
    ]
