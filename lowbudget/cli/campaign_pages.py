"""The pages that `report` makes of campaigns, and how they lie beside a comparison's."""

from collections.abc import Callable, Mapping, Sequence

import pandas as pd

from lowbudget.campaign.result import subject_of
from lowbudget.cli import recommendation, terminal
from lowbudget.core.errors import UsageError
from lowbudget.core.history import History
from lowbudget.core.wording import counted
from lowbudget.report.campaign.page import report_files
from lowbudget.report.campaign.subject import About
from lowbudget.store import activity
from lowbudget.store.campaigns import Journaled
from lowbudget.store.folders import file_names
from lowbudget.store.index import Index
from lowbudget.store.privacy import Names, names_in, public_text
from lowbudget.store.runs import Contents, Store
from lowbudget.store.snapshots import Snapshot

_COMPARISON = "The comparison of optimizers"
_RUNNING = "It was still running when this page was made. With follow=true, the page stays current."


def to_compare(runs: pd.DataFrame, found: Sequence[Journaled]) -> pd.DataFrame:
    """Without the problems that have nothing but one optimizer's campaigns."""
    is_theirs = runs["run_id"].isin([run_id for each in found for run_id in each.run_ids])
    optimizers = runs[runs["inherited"] == 0].groupby("problem")["optimizer"].nunique()
    compared = {*runs["problem"][~is_theirs], *optimizers.index[optimizers > 1]}
    return runs[runs["problem"].isin(compared)].reset_index(drop=True)


def of_store(
    store: Store, found: Sequence[Journaled], compares: bool, followed: bool | None = None
) -> tuple[dict[str, bytes], dict[str, str]]:
    """The files, and each page's title by its address. Without a comparison, the first is `index.html`."""
    running = activity.running(store)
    contents = Index.of(store).contents(each.settings.run_id for each in found)
    public = Names(contents.records.values(), contents, names_in(found)).public
    names = [public_text(public(_name(each, found))) for each in found]
    numbered = [f"{name} {number}" if name in names[:number] else name for number, name in enumerate(names)]
    folders = [f"campaigns/{folder}/" for folder in file_names(numbered).values()]
    if folders and not compares:
        folders[0] = ""
    titles = {
        f"{folder}index.html": f"The campaign on {name}" for folder, name in zip(folders, names, strict=True)
    }
    everyone = {"index.html": _COMPARISON} | titles
    files: dict[str, bytes] = {}
    for folder, each in zip(folders, found, strict=True):
        up, own, run_id = "../" * folder.count("/"), f"{folder}index.html", each.settings.run_id
        record = contents.records.get(run_id)
        if each.settings.asked:
            state = "It is evaluated by hand."
        elif run_id in running:
            state = "It is running." if followed else _RUNNING
        elif each.kept.complete:
            state = "It has finished."
        elif record and record.error and record.evaluations >= len(each.kept.told):
            state = f"It has stopped: {record.error.splitlines()[0]}"
        else:
            state = "It was interrupted. Repeat its command to go on."
        links = {up + address: title for address, title in everyone.items() if address != own}
        made = _files(each, _name(each, found), state, public, links, followed)
        files |= {folder + file: data for file, data in made.items()}
    return files, titles


def of_journal(kept: Snapshot, followed: bool | None = None) -> dict[str, bytes]:
    path = kept.path
    if kept.settings is None:
        raise UsageError(
            f"{path} does not say what its variables are. Repeat the call that made it, which adds that."
        )
    state = "It has finished." if kept.complete else ""
    only = Journaled(kept, kept.settings)
    public = Names([], Contents(), names_in([only])).public
    return _files(only, kept.settings.problem or path.stem, state, public, {}, followed)


def _name(each: Journaled, everyone: Sequence[Journaled]) -> str:
    run = each.settings
    has_namesake = sum(other.settings.problem == run.problem for other in everyone) > 1
    return f"{run.problem} ({run.optimizer}, seed {run.seed})" if has_namesake else run.problem


def _files(
    each: Journaled,
    name: str,
    state: str,
    public: Callable[[str], str],
    links: Mapping[str, str],
    followed: bool | None,
) -> dict[str, bytes]:
    run, history = each.settings, each.history()
    about = About(public(run.problem or name), public(run.optimizer), run.seed, run.budget, public(state))
    if not followed:
        if each.kept.is_damaged:
            terminal.warn(f"{each.kept.path} has a damaged line, which is left out.")
        _show(name, state, history, so_far=not each.kept.complete)
    return report_files(subject_of(history, [], about), links, followed)


def _show(name: str, state: str, history: History, so_far: bool) -> None:
    terminal.say(
        f"The campaign on {name} has {counted(len(history.told), 'evaluation')}. {state}".strip(), "bold"
    )
    recommendation.of_history(history, "  ", " so far" if so_far else "")
