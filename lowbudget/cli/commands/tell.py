"""Enter the results of points that `lowbudget ask` has handed out.

  lowbudget tell file=round.csv
  lowbudget tell id=3 value=61.2
  lowbudget tell id=3 gain=31 power=4.2     with problem.objective=gain
  lowbudget tell id=3 'residuals=[0.1,-0.3]'     with problem.residuals=true
  lowbudget tell id=3 value=61.2 minutes=25     if it was run at another setting
  lowbudget tell id=3 value=58.0 progress=true     one step, with problem.steps

Keys
  file      a filled sheet, as CSV or xlsx. It is told whole or not at all,
            and a blank stays pending
  id        one trial, with value= or its outputs by name. failed is a failure
  progress  true: this is the trial's next step. The answer starts with Go on or Stop
  drop      true: give the pending trials id=3,4 up, and get their budget back
  correct   true: replace what was told before
  problem.name, optimizer, seed
            which campaign, if the store has several
  store     the folder of results (default outputs)
"""

from collections.abc import Iterator
from difflib import get_close_matches
from pathlib import Path
from typing import cast

import msgspec

from lowbudget.benchmark.by_hand import ByHand, only_campaign
from lowbudget.campaign.campaign import take_step
from lowbudget.cli import by_hand, keys, recommendation, terminal
from lowbudget.components.options import convert
from lowbudget.core.errors import UsageError, unknown
from lowbudget.core.history import History
from lowbudget.core.measurement import Measurement
from lowbudget.core.steps import last_step
from lowbudget.core.trial import Trial
from lowbudget.core.wording import counted, listed
from lowbudget.store.runs import Store
from lowbudget.tables import columns, ownership, sheets, worksheet


def run(arguments: list[str]) -> int:
    given = {key: keys.with_environment(key, text) for key, text in keys.pairs(arguments).items()}
    drop, correct, progress = (convert(key, given.get(key, False), bool) for key in by_hand.SWITCHES)
    typed = {key: text for key, text in given.items() if key not in by_hand.TELL_KEYS}
    if ("file" in given) == ("id" in given):
        raise UsageError("Give either a filled sheet, as in file=round.csv, or one trial: id=3 value=61.2.")
    if typed and (drop or "file" in given):
        raise UsageError(f"{next(iter(typed))}= does not go with {'drop=true' if drop else 'file='}.")
    if drop and (correct or "file" in given):
        raise UsageError("drop=true takes only the ids of pending trials, as in id=3,4.")
    if progress and (drop or correct or "file" in given):
        raise UsageError("progress=true takes only one pending trial and its value, as in id=3 value=58.")
    store = Store.at(given.get("store", "outputs"))
    with ByHand.open(store, only_campaign(store, given)[0].path, terminal.warn) as opened:
        history = opened.history
        _refuse_ambiguous(given, history)
        if drop:
            opened.engine.put(dropped := list(_dropped(given["id"], history)))
            terminal.say(f"Dropped {counted(len(dropped), 'trial')}, whose budget is free again.")
        else:
            news = _news(given, typed, history, ownership.code_of(store, opened.journal.path), correct)
            if progress:
                _step(opened, convert("id", given["id"], int), news)
                return 0
            opened.engine.put(news.trials)
            _show(news)
            opened.save()
        by_hand.show_progress(opened.settings, history)
        recommendation.of_history(history)
    return 0


def _refuse_ambiguous(given: dict[str, str], history: History) -> None:
    """`drop=1` may as well be a pressure drop."""
    meant = dict.fromkeys(history.space.keys, "x") | dict.fromkeys(worksheet.result_heads(history), "y")
    for key in by_hand.SWITCHES:
        if key in meant and given.get(key, "true").lower() not in ("true", "false"):
            raise UsageError(
                f"{key} is also a key of tell. Write {meant[key]}.{key}={given[key]}, or {key}=true."
            )


def _step(opened: ByHand, number: int, news: worksheet.News) -> None:
    history = opened.history
    if not (steps := history.goal.steps):
        raise UsageError("progress=true needs the number of steps. Give it with: ask problem.steps=N")
    if (trial := history[number]).state != "pending":
        raise UsageError(f"Trial {number} is {trial.state}. Only a pending trial can report its progress.")
    made = cast(Measurement, news.trials[0].measurement)
    if made.error or news.trials[0].values != trial.values:
        raise UsageError("A failure or another setting is told with the result, without progress=true.")
    if take_step(opened.engine, trial, made.outputs or made.value):
        step = last_step(trial)
        terminal.say(
            f"Go on. Trial {number} is at step {step} of {steps}." + " Tell its result." * (step == steps)
        )
    else:
        opened.save()
        terminal.say(f"Stop. Trial {number} is not worth finishing, and needs no result.")


def _dropped(ids: str, history: History) -> Iterator[Trial]:
    for number in dict.fromkeys(convert("id", each.strip(), int) for each in ids.split(",")):
        if number not in history.pending:
            pending = listed(list(map(str, history.pending)) or ["none"])
            raise UsageError(
                f"Only a pending trial can be dropped, and {number} is none. Pending: {pending}."
            )
        yield msgspec.structs.replace(history[number], state="dropped")


def _news(
    given: dict[str, str], typed: dict[str, str], history: History, code: str, correct: bool
) -> worksheet.News:
    try:
        if "file" in given:
            path = Path(given["file"])
            sheet = sheets.from_bytes(str(path), sheets.contents(path), worksheet.expected_names(history))
            return worksheet.news_in(sheet, history, code, correct)
        news = worksheet.news_in(_as_sheet(given["id"], typed, history), history, None, correct)
        if not (news.trials or news.known):
            needed = by_hand.result_keys(history)
            raise UsageError(f"Trial {given['id']} needs its result: {needed}, or value=failed.")
        return news
    except UsageError as error:
        raise UsageError(f"{error} Nothing was told.") from error


def _as_sheet(trial_id: str, typed: dict[str, str], history: History) -> sheets.Sheet:
    """One row, in which each key has its `x.` or `y.`."""
    variables, results = history.space.keys, worksheet.result_heads(history)
    known = {name: f"x.{name}" for name in variables} | {name: f"y.{name}" for name in results}
    known |= {f"x.{name}": f"x.{name}" for name in variables} | {f"y.{name}": f"y.{name}" for name in results}
    known.setdefault(columns.VALUE, f"y.{results[0]}")
    header = [worksheet.ID]
    for key in typed:
        valid = [*results, *variables, *by_hand.TELL_KEYS]
        may_be_output = history.goal.objective and (key.startswith("y.") or key.isidentifier())
        is_near = not key.startswith("y.") and get_close_matches(
            key.lower(), map(str.lower, valid), cutoff=0.75
        )
        if key not in known and (is_near or not may_be_output):
            advice = f" For a further output, write y.{key}." * bool(may_be_output)
            raise UsageError(f"{unknown('key', key, valid)}{advice}")
        header.append(known.get(key, f"y.{key.removeprefix('y.')}"))
    row = [str(convert("id", trial_id, int)), *(text.strip() or None for text in typed.values())]
    if not any(name.startswith("y.") for name in header):  # so that what is missing is a result, not a column
        header, row = [*header, f"y.{results[0]}"], [*row, None]
    return sheets.Sheet("The command", header, [sheets.Row(-1, row)])


def _show(news: worksheet.News) -> None:
    failed = sum(trial.state == "failed" for trial in news.trials)
    text = f"Told {counted(len(news.trials), 'result')}" + f", {failed:,} of them as failed" * bool(failed)
    terminal.say(text + f"; {news.known:,} had been told before" * bool(news.known) + ".")
    for trial in (each for each in news.trials if each.fit and each.error):
        terminal.say(f"Trial {trial.id} counts as failed. {trial.error}", "yellow")
    for remark in news.remarks:
        terminal.say(remark, "yellow")
    if news.unread:
        terminal.say(f"Not recorded: {'; '.join(news.unread)}.", "yellow")
