"""One run of the workflow. The rules name files, and ask this for everything else."""

import shutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from covary.errors import CovaryError
from covary.pipeline import box, folder, status
from covary.pipeline.checksums import key
from covary.pipeline.job import CLEANED, INDEXED, LEVELS, WHOLE, WORK, DatasetJob, ReportJob, made_by, wildcard
from covary.pipeline.keys import Keys
from covary.pipeline.project import Project, ReportPlan
from covary.pipeline.publish import needs, publish, steps_for
from covary.pipeline.workers import WorkerDiedError, workers

Wildcards = Any  # Snakemake's, with an attribute for each name in braces


@dataclass
class Build:
    project: Project
    home: Path
    selected: Sequence[str]
    formats: Sequence[str] = ()  # by default, each report's own
    on_step: Callable[[str, str], None] = lambda step, name: None
    halt: OSError | None = field(default=None, init=False)  # what kept even an error from being written

    def __post_init__(self) -> None:
        self._keys = Keys(self.project)
        self.plans = [self.project.reports[name] for name in self.selected if name in self.project.reports]
        self.broken = {name: error for name, error in self.project.broken.items() if name in self.selected}
        self._edition = cache(lambda name: self._keys.wording(self.project.reports[name]))

    def prepare(self) -> None:
        """Removes the outputs that Snakemake would wrongly trust. It needs the project's lock."""
        work = self.home / WORK
        if not (self.home / ".snakemake" / "metadata").exists():  # without it, a changed key goes unnoticed
            for stale in ("datasets", "reports"):
                shutil.rmtree(work / stale, ignore_errors=True)
        work.mkdir(exist_ok=True)
        (work / ".gitignore").write_text("*\n", encoding="utf-8")  # it holds the cleaned data
        folder.recover(self.home / "reports")
        for plan in self.plans:
            whole = self.job(plan, WHOLE)
            for job in self.jobs(plan):
                if not folder.is_whole(self.home / "reports" / job.name, job.edition):
                    job.file("publish").unlink(missing_ok=True)
            # A failure may have had a passing cause, and its message has line numbers that may have moved.
            for output in (whole.file("clean"), *whole.file("levels").parent.rglob("*.box")):
                if not box.holds_value(output):
                    output.unlink(missing_ok=True)
        if self.broken or not all((self.home / file).exists() for file in (status.STATUS, status.INDEX)):
            (self.home / INDEXED).unlink(missing_ok=True)

    def job(self, plan: ReportPlan, part: str) -> ReportJob:
        formats, rivals = (
            self.formats or plan.spec.formats,
            self.project.rivals(plan.name) if plan.spec.for_each else [],
        )
        return ReportJob(self.project.root, self.home, plan, part, formats, self._edition(plan.name), rivals)

    def jobs(self, plan: ReportPlan) -> list[ReportJob]:
        """A report whose levels could not be found has one part, which fails with the reason."""
        whole = self.job(plan, WHOLE)
        if plan.spec.for_each and box.holds_value(whole.file("levels")):
            return [self.job(plan, part) for part in whole.load("levels")]
        return [whole]

    def key(self, step: str) -> Callable[[Wildcards], str]:
        def of(wildcards: Wildcards) -> str:
            if step == "index":
                return key(self.selected, list(self.project.report_files), self.project.templates, str(self.broken))
            if step == "clean":
                return self._keys.clean(self.project.dataset(unquote(wildcards.dataset)))
            job = self._job_of(wildcards)
            if step in ("levels", "correlate", "fit", "draw"):
                return str(getattr(self._keys, step)(job.plan))
            return key(job.edition, sorted(job.formats) if step == "publish" else ())

        return of

    def data(self, wildcards: Wildcards) -> list[str]:
        plan = self._plan_of(wildcards)
        levels = [LEVELS.format(report=wildcards.report)] if plan.spec.for_each and hasattr(wildcards, "part") else []
        return [CLEANED.format(dataset=wildcard(plan.dataset.name)), *levels]

    def documents(self, wildcards: Wildcards) -> list[str]:
        steps = needs(self._job_of(wildcards).formats)
        return [made_by(step).format(report=wildcards.report, part=wildcards.part) for step in steps]

    def published(self, await_levels: Callable[..., object]) -> list[str]:
        """`await_levels` is the checkpoint's, and stops Snakemake here until it has run."""
        for plan in self.plans:
            if plan.spec.for_each:
                await_levels(report=wildcard(plan.name))
        return [job.file("publish").relative_to(self.home).as_posix() for plan in self.plans for job in self.jobs(plan)]

    def run(self, step: str, wildcards: Wildcards) -> None:
        try:
            if step == "index":
                self.write_index()
            elif step == "clean":
                self.perform(step, self.dataset_job(unquote(wildcards.dataset)))
            else:
                self.perform(step, self._job_of(wildcards))
        except OSError as error:
            self.halt = error
            raise

    def run_all(self, wildcards: Wildcards) -> None:
        for step in steps_for(self._job_of(wildcards).formats):
            self.run(step, wildcards)

    def dataset_job(self, name: str) -> DatasetJob:
        return DatasetJob(self.project.root, self.home, self.project.dataset(name), self.project.using(name))

    def perform(self, step: str, job: DatasetJob | ReportJob) -> None:
        if step == "publish":
            assert isinstance(job, ReportJob)
            publish(job)
        else:
            self._delegate(step, job)
        self.on_step(step, job.name if isinstance(job, ReportJob) else job.plan.name)

    def write_index(self) -> None:
        status.write_index(
            self.project, self.home, [job for plan in self.plans for job in self.jobs(plan)], self.broken
        )
        (self.home / INDEXED).write_bytes(b"")
        self.on_step("index", "")

    def status(self) -> status.Status:
        """The entries of the reports that this build is about."""
        return {
            name: entry for name, entry in status.read_status(self.home).items() if entry["report"] in self.selected
        }

    def _delegate(self, step: str, job: DatasetJob | ReportJob) -> None:
        try:
            workers().perform(step, job)
        except WorkerDiedError:
            if workers().stopped:
                raise
            cause = f'The process that ran the step "{step}" was killed, perhaps for lack of memory.'
            box.save(job.file(step), CovaryError(f"{cause} Build again, with fewer --cores if it recurs."))

    def _plan_of(self, wildcards: Wildcards) -> ReportPlan:
        return self.project.reports[unquote(wildcards.report)]

    def _job_of(self, wildcards: Wildcards) -> ReportJob:
        return self.job(self._plan_of(wildcards), getattr(wildcards, "part", WHOLE))
