"""Which cleaned copy of its dataset each report reads.

Only the columns that reports use are cleaned. The reports that need new ones share one batch, so a build reads a file
once. The others keep the batch that they have, so one report's new variable rebuilds no other report.
"""

import contextlib
import json
import uuid
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path

from covary.pipeline import box
from covary.pipeline.folder import write_whole
from covary.pipeline.job import CLEANED, WORK
from covary.pipeline.project import Project, ReportPlan

_RECORD = WORK + "/batches.json"


class Batches:
    def __init__(self, project: Project, home: Path) -> None:
        self._project, self._home = project, home
        try:
            self._assigned: dict[str, dict[str, str]] = json.loads((home / _RECORD).read_bytes())
        except (OSError, ValueError):
            self._assigned = {}

    def of(self, plan: ReportPlan) -> str:
        return self._assigned[plan.name]["batch"]

    def members(self, batch: str) -> list[ReportPlan]:
        return [self._project.reports[name] for name, entry in self._assigned.items() if entry["batch"] == batch]

    def assign(self, plans: Sequence[ReportPlan], needs: Callable[[ReportPlan], str]) -> None:
        """Gives each of these reports a batch, and deletes the batches that no report reads."""
        reports = self._project.reports
        at_stake = {self.of(plan) for plan in plans if plan.name in self._assigned}

        def serves(name: str, entry: dict[str, str]) -> bool:
            if entry["batch"] not in at_stake:  # so its data need not be read to find out
                return True
            return entry["needs"] == needs(reports[name]) and box.holds_value(self._file(entry["batch"]))

        self._assigned = {
            name: entry for name, entry in self._assigned.items() if name in reports and serves(name, entry)
        }
        fresh: defaultdict[str, str] = defaultdict(lambda: uuid.uuid4().hex[:12])
        for plan in plans:
            if plan.name not in self._assigned:
                self._assigned[plan.name] = {"needs": needs(plan), "batch": fresh[plan.dataset.name]}
        write_whole(self._home / _RECORD, json.dumps(self._assigned).encode())
        read = {self._file(entry["batch"]) for entry in self._assigned.values()}
        for file in set(self._file("any").parent.glob("*")) - read:
            with contextlib.suppress(PermissionError):  # on Windows, a worker may still have it open
                file.unlink()

    def _file(self, batch: str) -> Path:
        return self._home / CLEANED.format(batch=batch)
