"""One campaign on a function in the caller's process, from its journal to its result."""

import logging
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from pathlib import Path

from lowbudget.campaign.edits import Edits
from lowbudget.campaign.engine import Engine
from lowbudget.campaign.loop import Loop
from lowbudget.campaign.opening import named_journal, opened, warn
from lowbudget.campaign.result import Result
from lowbudget.campaign.resume import IN_PYTHON, FunctionAtHand, Words
from lowbudget.campaign.spec import CampaignSpec
from lowbudget.core.errors import UsageError
from lowbudget.core.limits import MAX_ERRORS
from lowbudget.core.record import Ending
from lowbudget.core.trial import Trial
from lowbudget.core.wording import counted, point_text
from lowbudget.evaluators.base import Evaluator
from lowbudget.store import snapshots
from lowbudget.store.journal_lines import HintsLine
from lowbudget.tables import earlier_data
from lowbudget.usercode.hints import Dependencies
from lowbudget.usercode.monitor import Monitor

log = logging.getLogger("lowbudget")


class Interrupted(KeyboardInterrupt):
    """Ctrl-C during `minimize`. `result` holds the evaluations made until then."""

    def __init__(self, result: Result) -> None:
        params = result.params
        best = (
            f"{result.fun} at {point_text(params.values(), result.names and list(params))}"
            if params
            else "none"
        )
        if not params and len(result.front):
            best = f"a front of {counted(len(result.front), 'design')}"
        super().__init__(f"after {result.nfev} evaluations. The best so far: {best}")
        self.result = result


class Audience:
    """Is told how a campaign is going."""

    def say(self, text: str) -> None:
        log.warning(text)

    def warn(self, text: str) -> None:
        warn(text)

    def started(self, engine: Engine) -> None: ...

    def told(self, trial: Trial) -> None:
        """It can raise `StopIteration` to end the run."""

    def ended(self) -> None: ...


@dataclass(frozen=True)
class Memory:
    """What a campaign takes from before, and where it keeps what it finds."""

    rows: earlier_data.Rows = field(default_factory=earlier_data.Rows)
    journal: str | Path | None = None
    reuse: bool = False
    function: Dependencies = field(default_factory=Dependencies)
    words: Words = IN_PYTHON


def run_campaign(
    spec: CampaignSpec,
    evaluator: Evaluator,
    audience: Audience,
    memory: Memory,
    max_errors: int | None = MAX_ERRORS,
) -> Result:
    """An error that ends the run, as a callback's does, and Ctrl-C carry the `result` so far."""
    journal, function = named_journal(memory.journal, memory.reuse), memory.function
    waiting = f"Waiting for another process, which is using {memory.journal}."
    with journal.held(lambda: audience.warn(waiting)) if journal else nullcontext(), evaluator:
        if journal:
            ours = [
                journal.path,
                *map(journal.beside, ("lock", "signal")),
                *snapshots.set_aside(journal.path),
            ]
            function = replace(function, home=journal.path.parent, ours=[*function.ours, *ours])
        at_hand = FunctionAtHand(function, lambda _, trial: evaluator.evaluate(trial), audience.say)
        engine, hints = opened(spec, journal, at_hand, memory.reuse, memory.words)
        for remark in engine.take_over(memory.rows):
            audience.warn(remark)
        edits = None
        if hints is not None:
            monitor = Monitor(function, hints, lambda news: engine.write([HintsLine(news)]))
            edits = Edits(engine, monitor, memory.reuse, memory.words, audience.say)
        return _spend(engine, Loop(engine, evaluator, max_errors, audience.told, edits), audience)


def _spend(engine: Engine, loop: Loop, audience: Audience) -> Result:
    has_work = bool(engine.remaining or engine.history.pending)
    audience.started(engine)
    try:
        ending = loop.run()
        if ending.is_wrong_call:
            raise UsageError(ending.message)
    except KeyboardInterrupt:
        raise Interrupted(engine.result(Ending("failed", "Interrupted."))) from None
    except Exception as error:
        vars(error).setdefault("result", engine.result(Ending("failed", str(error))))
        raise
    finally:
        audience.ended()
    return engine.result(
        ending if has_work else Ending("done", f"{engine.why_none_is_left()} Raise it to go on.")
    )
