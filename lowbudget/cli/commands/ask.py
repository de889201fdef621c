"""Get points to evaluate by hand, as in a lab. `lowbudget tell` takes their results.

  lowbudget ask problem=manual problem.name=coating budget=40 n=4 \\
      'problem.variables={minutes:[5,60],primer:choice(a,b)}'
  lowbudget ask n=4 out=round.csv     the settings are remembered
  lowbudget ask                       list the pending points

Keys
  n         how many new points to hand out
  out       a CSV or xlsx file to fill in. Nothing typed there is overwritten
  problem.variables, .objective, .maximize, .constraints, .noisy, .x0, budget
            as for any problem. Give one again to change it
  problem.data
            a table of earlier evaluations, which cost no budget
  problem.name, optimizer, seed
            which campaign. Another name, optimizer or seed starts another
  force     true: set the campaign's evaluations aside, and start anew
  store     the folder of results (default outputs)
"""

import shlex
from pathlib import Path

from lowbudget.benchmark.by_hand import KEYS, ByHand, campaigns, only_campaign
from lowbudget.campaign.campaign import hand_out
from lowbudget.cli import by_hand, keys, recommendation, terminal
from lowbudget.components.options import convert
from lowbudget.components.spec import require_batches
from lowbudget.core import limits
from lowbudget.core.errors import StoreError, UsageError
from lowbudget.core.history import History
from lowbudget.core.trial import Trial
from lowbudget.core.wording import counted, honest_digits, listed, number_text
from lowbudget.store.files import write_whole
from lowbudget.store.runs import Store
from lowbudget.tables import earlier_data, ownership, sheets, worksheet

_OWN_KEYS = ("n", "out", "force", "store")
_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx")


def run(arguments: list[str]) -> int:
    own, rest = _split(arguments, _OWN_KEYS)
    n = limits.whole_number("n", convert("n", own["n"], int), 1, limits.MAX_PARALLEL) if "n" in own else 0
    force, store = convert("force", own.get("force", False), bool), Store.at(own.get("store", "outputs"))
    out = Path(own["out"]).expanduser() if "out" in own else None
    if out and (out.suffix.lower() not in _SUFFIXES or out.is_dir()):
        raise UsageError(f"out={own['out']} must name a .csv or an .xlsx file.")
    which, changes = _split(rest, KEYS)
    if changes or (which.keys() - {"problem.name"} and not campaigns(store, which)):
        from lowbudget.cli.ask_settings import settled  # only new settings need Hydra

        path, settings, data = settled(rest, store)
    else:
        path, settings, data = only_campaign(store, which)[0].path, None, None
    with ByHand.open(store, path, terminal.warn, settings) as opened:
        if not force:
            opened.require_same_variables()
        rows = earlier_data.read(data, opened.history.space, opened.history.goal)
        carried = _pending_in(out, opened) if out and out.exists() else []
        trials = _ask(opened, n, rows, force) if n or settings or force else []
        history = opened.history
        ids = {*carried, *(trial.id for trial in trials)} if trials else history.pending
        _hand_out([each for each in history.pending.values() if each.id in ids], opened, out)
    return 0


def _split(arguments: list[str], wanted: tuple[str, ...]) -> tuple[dict[str, str], list[str]]:
    words = [word for word in arguments if "=" in word and word.lstrip("+").partition("=")[0] in wanted]
    found = {key: keys.with_environment(key, text) for key, text in keys.pairs(words).items()}
    return found, [word for word in arguments if word not in words]


def _pending_in(out: Path, opened: ByHand) -> list[int]:
    """The blank rows of a sheet that is about to be replaced. Raises if anything else would be lost."""
    data, history = sheets.contents(out), opened.history
    if not data.strip():
        return []
    try:
        sheet = sheets.from_bytes(str(out), data, worksheet.expected_names(history))
        news = worksheet.news_in(sheet, history, ownership.code_of(opened.store, opened.journal.path))
    except UsageError as error:
        raise UsageError(
            f"{out} exists, and is left as it is. Name another file with out=. {error}"
        ) from error
    if news.trials:
        raise UsageError(
            f"{out} has {counted(len(news.trials), 'result')} that you have not told. "
            f"Tell file={out} first, or name another file with out=."
        )
    if lost := news.unread + ["text outside the table"] * sheet.has_more:
        raise UsageError(
            f"{out} has what lowbudget does not keep: {'; '.join(lost)}. Name another file with out=."
        )
    return news.blank


def _ask(opened: ByHand, n: int, rows: earlier_data.Rows, force: bool) -> list[Trial]:
    run, before, waiting = (
        opened.run,
        opened.journal.snapshot.settings,
        [] if force else [*opened.history.pending],
    )
    if n and n + len(waiting) > 1:
        require_batches(run.optimizer.component, run.optimizer.name, waiting)
    if force and opened.journal.snapshot.trials:
        _start_anew(opened)
    campaign = opened.engine
    campaign.write()
    try:
        history, had = campaign.history, len(campaign.history)
        remarks = campaign.take_over(rows)
        if rows.source:
            terminal.say(
                f"problem.data adds {counted(len(history) - had, 'evaluation')}, which cost no budget."
            )
        if opened.journal.snapshot.settings is not before or rows.trials:
            remarks += _on_new_settings(history) if before else []
            opened.save()
        for remark in remarks:
            terminal.say(remark, "yellow")
        trials = hand_out(campaign, n)
        if len(trials) < n:
            advice = " To go on, raise budget." * (not campaign.remaining)
            got = f"Only {counted(len(trials), 'new point')}" if trials else "No new point"
            terminal.say(f"{got}. {campaign.why_none_is_left()}{advice}", "yellow")
        return trials
    finally:
        campaign.close()


def _start_anew(opened: ByHand) -> None:
    pending = sum(line.state == "pending" for line in opened.journal.snapshot.trials.values())
    terminal.say(f"The campaign starts anew. Its evaluations are kept as {opened.start_anew()}", "yellow")
    if pending:
        terminal.say(
            f"It gives up {counted(pending, 'pending trial')}. Their results can go into problem.data.",
            "yellow",
        )


def _on_new_settings(history: History) -> list[str]:
    outside = [str(each.id) for each in history if each.outside_values and each.origin != "data"]
    lacking = [
        str(each.id) for each in history.told if each.measurement and history.fault_in(each.measurement)
    ]
    remarks = {
        "Outside the bounds, so kept but never recommended": outside,
        "Counted as failed until you tell the outputs that they lack": lacking,
    }
    return [f"{text}: id {listed(ids)}." for text, ids in remarks.items() if ids]


def _hand_out(trials: list[Trial], opened: ByHand, out: Path | None) -> None:
    history, settings, store = opened.history, opened.settings, opened.store
    mark = ownership.mark_for(store, opened.journal.path, settings.problem) if out and trials else ""
    header, *rows = table = worksheet.to_fill_in(history, trials, mark)
    if out and trials:
        try:
            write_whole(out.resolve(), sheets.as_file(table, out.suffix))
        except StoreError as error:
            raise StoreError(f"{error} The points are pending, so ask again without n=.") from error
    if trials:
        shown = 1 + history.space.dim
        digits = [honest_digits(each.params, history.goal.on_variables, 7) for each in trials]
        texts = [
            ["" if cell is None else number_text(cell, own) for cell in row[:shown]]
            for row, own in zip(rows, digits, strict=True)
        ]
        terminal.show_table(list(map(str, header[:shown])), texts, text_columns=0)
        terminal.say()
    by_hand.show_progress(settings, history)
    if not trials:
        recommendation.of_history(history)
        more = "n=4" if history.spent < (settings.budget or 0) else f"n=4 budget={history.spent + 4}"
        unwritten = f"{out} was not written. " * bool(out)
        terminal.say(f"{unwritten}For new points: {by_hand.command(f'ask {more}', settings, store)}")
    elif out:
        tell = by_hand.command(f"tell {shlex.quote(f'file={out}')}", settings, store)
        terminal.say(f"Fill in {listed(worksheet.result_heads(history))} in {out}, and then run: {tell}")
    else:
        results = by_hand.result_keys(history)
        terminal.say(
            f"To enter a result: {by_hand.command(f'tell id={trials[0].id} {results}', settings, store)}"
        )
