"""Hydra's sweep grammar as variables, and a point as a job's overrides."""

import logging
import math
from collections.abc import Mapping
from decimal import Decimal
from typing import Any

from hydra.core.config_loader import ConfigLoader
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import IntervalSweep, Override, QuotedString, RangeSweep, Transformer

from lowbudget.core.errors import UsageError
from lowbudget.core.variables import Choice, Float, Int, Value, Variable

log = logging.getLogger("lowbudget")


class Overrides:
    """A variable is named by its key as that was typed. Of two lines with one key, the later holds."""

    def __init__(self, lines: list[str], loader: ConfigLoader) -> None:
        parsed = OverridesParser.create(config_loader=loader).parse_overrides(lines)
        self._all = {override.get_key_element(): override for override in parsed}
        self.fixed = {
            key: str(each.input_line) for key, each in self._all.items() if not each.is_sweep_override()
        }
        self.variables: dict[str, Variable] = {}
        self._spellings: dict[str, list[str]] = {}
        """Each value of a choice as an override has it."""
        for key, override in self._all.items():
            try:
                if key not in self.fixed:
                    self.variables[key] = self._variable(key, override)
            except UsageError as error:
                raise UsageError(f"Cannot tune {override.input_line}. {error}") from None
        if not self.variables:
            raise UsageError(
                "There is nothing to tune. Give a key a sweep, such as 'rate=interval(0,1)', on the "
                "command line or under hydra.sweeper.params."
            )

    def of_job(self, params: Mapping[str, Value]) -> list[str]:
        return [self.fixed.get(key) or f"{key}={self._spelled(key, params[key])}" for key in self._all]

    def choices_of(self, params: Mapping[str, Value]) -> tuple[str, ...]:
        return tuple(self._spelled(key, params[key]) for key in self._spellings)

    def files_of(self, params: Mapping[str, Value]) -> tuple[str, ...]:
        """How the paths would end if these choices were options of config groups."""
        return tuple(f"/{self._all[key].key_or_group}/{params[key]}.yaml" for key in self._spellings)

    def _spelled(self, key: str, value: Value) -> str:
        return (
            self._spellings[key][int(self.variables[key].number(value))]
            if key in self._spellings
            else repr(value)
        )

    def _variable(self, key: str, override: Override) -> Variable:
        if override.is_hydra_override():
            raise UsageError("Hydra's own keys cannot be swept.")
        sweep = override.value()
        tags: set[str] = getattr(sweep, "tags", set())
        is_ordered = isinstance(sweep, IntervalSweep) or (isinstance(sweep, RangeSweep) and not sweep.shuffle)
        if unused := tags - ({"log"} if is_ordered else set()):
            log.warning(f"In {override.input_line}, the tag {', '.join(sorted(unused))} has no effect.")
        if isinstance(sweep, IntervalSweep):
            kind: Any = Int if isinstance(sweep.start, int) and isinstance(sweep.end, int) else Float
            return kind(sweep.start, sweep.end, "log" in tags)
        if isinstance(sweep, RangeSweep) and is_ordered:
            return _steps(sweep, "log" in tags)
        elements = {(type(value := _plain(each)), value): each for each in override.sweep_iterator()}
        self._spellings[key] = list(map(Transformer.str, elements.values()))
        return Choice(*(value for _, value in elements))


def _steps(sweep: RangeSweep, log: bool) -> Variable:
    """Without its end. In decimals, so that rounding neither adds a last value nor takes one away."""
    numbers = sweep.start, sweep.stop, sweep.step
    start, stop, step = (Decimal(str(number)) for number in numbers)
    if not all(map(math.isfinite, (start, stop, step))) or not step or (stop - start) / step <= 0:
        raise UsageError(
            "A range needs finite numbers, and a step that leads from its start towards its end."
        )
    low, high = sorted((start, start + (math.ceil((stop - start) / step) - 1) * step))
    if all(isinstance(number, int) for number in numbers):
        return Int(int(low), int(high), log, int(abs(step)))
    return Float(float(low), float(high), log, float(abs(step)))


def _plain(element: Any) -> Value:
    """What a `Choice` cannot hold, such as a list, is known by its spelling."""
    if isinstance(element, QuotedString):
        return element.text
    is_plain = isinstance(element, str | int | None) or (
        isinstance(element, float) and math.isfinite(element)
    )
    return element if is_plain else Transformer.str(element)
