"""Sending runs, comparisons and the Report to a server."""

import shutil
from collections import defaultdict
from collections.abc import Iterable, Sequence

from lowbudget.core.record import Record
from lowbudget.core.wording import counted
from lowbudget.store.privacy import Names
from lowbudget.store.runs import Contents, Store
from lowbudget.store.sweeps import Sweep, current
from lowbudget.tracking import client, server
from lowbudget.tracking.client import Client
from lowbudget.tracking.copies import (
    ComparisonCopy,
    Copy,
    RunCopy,
    campaign_key,
    evaluation_copies,
    sweep_key,
)
from lowbudget.tracking.ledger import Ledger
from lowbudget.tracking.messages import Matchup, Outline, Project
from lowbudget.tracking.options import DEFAULT_PROJECT, WandbOptions
from lowbudget.tracking.replies import TrackingError

_MAX_CELLS = 12
_OVERALL = "all"


class Upload:
    """What a command sends to a project."""

    def __init__(self, wandb: Client, store: Store, options: WandbOptions) -> None:
        self._wandb, self._options = wandb, options
        name = options.project or DEFAULT_PROJECT
        address, entity = wandb.call(server.sign_in, options.entity)
        self._project, self._ledger = Project(entity, name), Ledger(store, address, entity, name)

    def send(self, copies: Iterable[Copy], campaigns: Iterable[Copy] = (), force: bool = False) -> None:
        """What the project lacks of the copies, or with `force` all of them anew.

        `campaigns` are the runs that were made alone, oldest first. Their evaluations are sent too.
        """
        ledger, wanted = self._ledger, list({copy.key: copy for copy in copies}.values())
        for prefix, copy in {campaign_key(copy.records[0]): copy for copy in campaigns}.items():
            evaluations = evaluation_copies(
                copy.records[0], copy.contents, copy.labels, self._options.max_runs
            )
            # Past `max_runs`, what W&B has of the evaluations stays, and only the live curve goes.
            ledger.supersede_others(
                prefix if evaluations else f"{prefix}live", {each.key for each in evaluations}
            )
            wanted += evaluations
        for copy in wanted if force else ():
            ledger.supersede(copy.key)
        missing = [copy for copy in wanted if not ledger.has(copy)]
        there = f"{len(wanted) - len(missing):,} already in {self._project.path}"
        self._wandb.say(f"{counted(len(wanted), 'W&B run')}: {there}, {len(missing):,} to send.")
        self._log(missing)

    def add(self, copies: Iterable[Copy]) -> None:
        """What the project lacks of the copies, without a word."""
        self._log([copy for copy in copies if not self._ledger.has(copy)])

    def shared_ids(self, sweeps: Sequence[Sweep]) -> set[str]:
        """The runs that the user has sent to this project. The rest of the store is not ours to send."""
        return {
            run_id
            for sweep in sweeps
            for run_id in sweep.run_ids
            if self._ledger.knows(sweep_key(sweep.sweep_id)) or self._ledger.knows(run_id)
        }

    def shared_records(self, sweeps: Sequence[Sweep], contents: Contents) -> list[Record]:
        run_ids = self.shared_ids(sweeps)
        return [run for run in contents.records.values() if run.run_id in run_ids]

    def report(
        self,
        records: Sequence[Record],
        sweeps: Sequence[Sweep],
        contents: Contents,
        force: bool = False,
        remark: str = "",
    ) -> str:
        """Compare the newest versions among `records` in the project's Report. Returns its address."""
        ledger, records = self._ledger, current(records, sweeps)
        # A sweep's own comparison serves if it is of just these runs.
        keys = [
            *(sweep_key(sweep.sweep_id) for sweep in sweeps if len(sweep.run_ids) >= len(records)),
            _OVERALL,
        ]
        candidates = (ComparisonCopy(key, records, self._options.labels, contents) for key in keys)
        copy = next(each for each in candidates if each.key == _OVERALL or ledger.has(each))
        if force or copy.key != _OVERALL:
            ledger.supersede(_OVERALL)
        self.add([copy])
        comparison = copy.comparison
        size = counted(len(records), "run")
        outline = Outline(
            ledger.id_of(copy),
            f"{size}. {remark}Each upload rewrites this report: rename it to keep it.",
            comparison.sections,
            list(comparison.tables),
            self._cells(records, contents),
        )
        from lowbudget.tracking import report  # slow to import

        report_id, address = self._wandb.call(report.save, self._project, outline, ledger.report_id)
        ledger.note_report(report_id)
        return address

    def delete_superseded(self) -> None:
        calls = ((old, (self._project, old[1])) for old in self._ledger.superseded())
        for old, _ in self._wandb.map(server.delete, calls):
            self._ledger.note_deleted(*old)

    def _log(self, copies: Sequence[Copy]) -> None:
        """A copy counts as sent once the server shows it whole."""
        ledger, waiting = self._ledger, list(copies)
        while waiting:
            batch, waiting = waiting[: server.PAGE], waiting[server.PAGE :]
            calls = ((c, (ledger.begin(c), c.stamp, c.content(), c.labels, self._project)) for c in batch)
            logged = {}
            for copy, folder in self._wandb.map(client.log, calls):
                if folder:
                    logged[ledger.id_of(copy)] = copy.stamp, folder
                else:  # its id is a deleted run's, so it goes again under the next
                    ledger.note_deleted(copy.key, ledger.id_of(copy))
                    waiting.append(copy)
            whole = self._wandb.call(server.whole, self._project, logged, self._options.timeout / 2)
            for copy in batch:
                if ledger.id_of(copy) in whole:
                    ledger.finish(copy)
            for _, folder in logged.values():
                shutil.rmtree(folder, ignore_errors=True)
            if torn := len(logged) - len(whole):
                raise TrackingError(f"the server lacks a part of {counted(torn, 'run')}")

    def _cells(self, records: Sequence[Record], contents: Contents) -> list[Matchup]:
        """The problems of which the project has every single run, those with the most runs first."""
        groups: dict[tuple[str, str, int, int], list[Copy]] = defaultdict(list)
        for run in records:
            copy = RunCopy(run.run_id, [run], self._options.labels, contents)
            groups[run.problem, run.variant, run.dim, run.budget].append(copy)
        cells = []
        for (problem, variant, dim, budget), copies in sorted(groups.items()):
            runs = [copy.records[0] for copy in copies]
            if all(map(self._ledger.has, copies)) and any(run.improved_at for run in runs):
                title = ", ".join(filter(None, [problem, variant, f"{dim}-D", f"budget {budget}"]))
                metric = "best" if all(run.regret is None for run in runs) else "regret"
                ids = list(map(self._ledger.id_of, copies))
                cells.append(Matchup(Names(runs, contents).public(title), metric, ids))
        return sorted(cells, key=lambda cell: -len(cell.run_ids))[:_MAX_CELLS]
