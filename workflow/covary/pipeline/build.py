"""One run of the workflow. The rules name files, and ask this for everything else."""

import shutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from covary.errors import CovaryError
from covary.pipeline import box, folder, keys, status
from covary.pipeline.batches import Batches
from covary.pipeline.checksums import key
from covary.pipeline.index import INDEX, write_index
from covary.pipeline.job import CLEANED, INDEXED, LEVELS, WHOLE, WORK, DatasetJob, ReportJob, made_by, wildcard
from covary.pipeline.order import published_steps, steps_for
from covary.pipeline.project import Project, ReportPlan
from covary.pipeline.publish import publish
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
        self._batches = Batches(self.project, self.home)
        self.plans = [self.project.reports[name] for name in self.selected if name in self.project.reports]
        self.broken = {name: error for name, error in self.project.broken.items() if name in self.selected}
        self._edition = cache(lambda name: keys.edition(self.project.reports[name]))
        self._by_wildcard = {wildcard(plan.name): plan for plan in self.plans}
        self._levels = cache(lambda file, written: box.load(file))

    def prepare(self) -> None:
        """Removes the outputs that Snakemake would wrongly trust. It needs the project's lock."""
        work = self.home / WORK
        if not any(self.home.glob(".snakemake/metadata*")):  # without its records, a changed key goes unnoticed
            for stale in ("datasets", "reports"):
                shutil.rmtree(work / stale, ignore_errors=True)
        folder.write_whole(work / ".gitignore", b"*\n")  # it holds the cleaned data
        for unused in set(work.glob("reports/*")) - {work / "reports" / wildcard(n) for n in self.project.report_files}:
            shutil.rmtree(unused, ignore_errors=True)
        folder.recover(self.home / "reports")
        self._batches.assign(self.plans, keys.data_needs)
        for plan in self.plans:
            self._discard_untrusted(plan)
        # Snakemake makes a missing file only on its way to a missing target.
        outputs = [*(job.file("publish") for job in self.jobs()), self.home / status.STATUS, self.home / INDEX]
        if self.broken or not all(output.exists() for output in outputs):
            (self.home / INDEXED).unlink(missing_ok=True)

    def job(self, plan: ReportPlan, part: str = WHOLE) -> ReportJob:
        return ReportJob(
            self.project.root,
            self.home,
            plan,
            part,
            plan.name if part == WHOLE else self._levels_of(plan)[part][0],
            self._batches.of(plan),
            self.formats or plan.spec.formats,
            self._edition(plan.name),
            self.project.rivals(plan.name) if plan.spec.for_each else [],
        )

    def jobs(self) -> list[ReportJob]:
        return [job for plan in self.plans for job in self.parts(plan)]

    def parts(self, plan: ReportPlan) -> list[ReportJob]:
        """A report whose levels could not be found has one part, which fails with the reason."""
        return [self.job(plan, part) for part in self._levels_of(plan) or [WHOLE]]

    def dataset_job(self, batch: str) -> DatasetJob:
        reports = self._batches.members(batch)
        return DatasetJob(self.project.root, self.home, reports[0].dataset, batch, reports)

    def key(self, step: str) -> Callable[[Wildcards], str]:
        return lambda wildcards: keys.KEYS[step](self._job_of(wildcards))

    def index_key(self, wildcards: Wildcards) -> str:
        return key(self.selected, list(self.project.report_files), self.project.templates_key, str(self.broken))

    def data(self, wildcards: Wildcards) -> list[str]:
        job = self._job_of(wildcards)
        by_level = job.plan.spec.for_each and hasattr(wildcards, "part")
        return [CLEANED.format(batch=job.batch), *([LEVELS.format(report=wildcards.report)] if by_level else [])]

    def documents(self, wildcards: Wildcards) -> list[str]:
        steps = published_steps(self._job_of(wildcards).formats)
        return [made_by(step).format(report=wildcards.report, part=wildcards.part) for step in steps]

    def published(self, await_levels: Callable[..., object]) -> list[str]:
        """`await_levels` is the checkpoint's, and stops Snakemake here until it has run."""
        for plan in self.plans:
            if plan.spec.for_each:
                await_levels(report=wildcard(plan.name))
        return [job.file("publish").relative_to(self.home).as_posix() for job in self.jobs()]

    def run(self, step: str, wildcards: Wildcards) -> None:
        try:
            if step == "index":
                self._write_index()
                name = ""
            elif step == "clean":
                _delegate(step, dataset := self.dataset_job(wildcards.batch))
                name = dataset.plan.name
            else:
                job = self._job_of(wildcards)
                if step == "publish":
                    publish(job)
                else:
                    _delegate(step, job)
                name = job.name
        except OSError as error:
            self.halt = error
            raise
        self.on_step(step, name)

    def run_all(self, wildcards: Wildcards) -> None:
        for step in steps_for(self._job_of(wildcards).formats):
            self.run(step, wildcards)

    def publications(self) -> set[tuple[str, int]]:
        """Each report that was published, and when. It tells what a build did, even on other machines."""
        outputs = {job.name: job.file("publish") for job in self.jobs()}
        return {(name, output.stat().st_mtime_ns) for name, output in outputs.items() if output.exists()}

    def status(self) -> status.Status:
        """The entries of the reports that this build is about."""
        entries = status.read_status(self.home).items()
        return {name: entry for name, entry in entries if entry["report"] in self.selected}

    def _write_index(self) -> None:
        previous = status.read_status(self.home)
        current = status.updated(previous, self.jobs(), self.broken, self.project.report_files)
        for name in previous.keys() - current.keys():
            # A level has left the data, so its report could never be brought up to date.
            if previous[name]["report"] in self.selected and Path(name).name == name:
                folder.withdraw(self.home / "reports" / name)
        write_index(self.project, self.home, current)
        (self.home / INDEXED).write_bytes(b"")

    def _levels_of(self, plan: ReportPlan) -> dict[str, tuple[str, str]]:
        file = self.job(plan).file("levels")
        return self._levels(file, file.stat().st_mtime_ns) if plan.spec.for_each and box.holds_value(file) else {}

    def _discard_untrusted(self, plan: ReportPlan) -> None:
        # A failure may have had a passing cause, and its message has line numbers that may have moved.
        for output in list(self.job(plan).file("levels").parent.rglob("*.box")):
            if not box.holds_value(output):
                output.unlink()
        for job in self.parts(plan):
            if not job.file("fit").exists():  # it was cut short, so what follows is from the fit before
                job.file("diagnose").unlink(missing_ok=True)
            if not folder.is_whole(self.home / "reports" / job.name, job.edition):
                job.file("publish").unlink(missing_ok=True)

    def _job_of(self, wildcards: Wildcards) -> ReportJob:
        return self.job(self._by_wildcard[wildcards.report], getattr(wildcards, "part", WHOLE))


def _delegate(step: str, job: DatasetJob | ReportJob) -> None:
    try:
        workers().perform(step, job)
    except WorkerDiedError:
        if workers().stopped:
            raise
        cause = f'The process that ran the step "{step}" was killed, perhaps for lack of memory.'
        box.save(job.file(step), CovaryError(f"{cause} Build again, with fewer --cores if it recurs."))
