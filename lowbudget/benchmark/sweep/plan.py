"""What a sweep has yet to do."""

from collections.abc import Container, Sequence
from dataclasses import dataclass
from typing import Self

from lowbudget.benchmark.sweep.costs import Cost, CostModel
from lowbudget.components.spec import RunSpec
from lowbudget.store.index import Index
from lowbudget.store.runs import Contents


@dataclass(frozen=True)
class Plan:
    total: int
    missing: list[RunSpec]
    """The runs to carry out, longest first."""
    costs: list[Cost]
    """The cost of each of them."""
    retried: int
    """How many of them have failed or timed out before."""

    @classmethod
    def of(
        cls,
        specs: Sequence[RunSpec],
        contents: Contents,
        index: Index,
        force: bool = False,
        unfinished: Container[str] = (),
    ) -> Self:
        """A run that is `unfinished` goes on, although the store has an earlier result of it."""
        missing = [
            spec for spec in specs if force or not contents.is_done(spec.run_id) or spec.run_id in unfinished
        ]
        cost = CostModel(index)
        missing.sort(key=lambda spec: -cost(spec).seconds)
        retried = sum(
            spec.run_id in contents.records and not contents.is_done(spec.run_id) for spec in missing
        )
        return cls(len(specs), missing, list(map(cost, missing)), retried)
