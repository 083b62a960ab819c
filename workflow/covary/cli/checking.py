"""`covary check`: finds every problem of a project, by running its steps in memory and publishing nothing."""

import math
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import BrokenExecutor
from dataclasses import replace
from functools import partial
from itertools import batched, chain
from pathlib import Path

import click

from covary.apa.words import Noun
from covary.cli.summary import printable
from covary.errors import CovaryError, Location
from covary.pipeline import steps
from covary.pipeline.project import DatasetJob, Project, ReportJob, ReportPlan
from covary.pipeline.running import InMemory, explaining
from covary.pipeline.workers import workers
lazy from covary.analyses.report_data import ReportData
lazy from covary.data.cleaning import check_declared, clean
lazy from covary.data.dataset import Dataset

_EVIDENCE = "the log that the build names"


def check_and_tell(root: Path, cores: int) -> bool:
    project = Project(root)
    problems = problems_of(project, cores)
    for problem in problems:
        click.echo(printable(problem))
    checked = (
        f"{Noun('reports').count(len(project.report_files))} and {Noun('datasets').count(len(project.dataset_files))}"
    )
    click.echo(f"Checked {checked}: {Noun('problems').count(len(problems)) if problems else 'no problems'}.")
    return not problems


def problems_of(project: Project, cores: int = 1) -> list[str]:
    errors, tasks = list(_strays(project)), list[Callable[[], Iterable[CovaryError]]]()
    for name in project.dataset_files:
        try:
            plan = project.dataset(name)
        except CovaryError as error:
            errors.append(error)
            continue
        tasks.append(partial(check_declared, project.root, plan.source, plan.spec))
        # Each core cleans the data for its own share of the reports.
        plans = [each for each in project.reports.values() if each.dataset.name == name]
        shares = batched(plans, math.ceil(len(plans) / cores) or 1, strict=False)
        tasks += [partial(_of_reports, project.root, share) for share in shares]
    errors += project.broken.values()
    pool = workers().shared_pool(cores)
    try:
        errors += chain.from_iterable(pool.map(_listed, tasks))
    except BrokenExecutor:
        errors.append(CovaryError("A process was killed, perhaps for lack of memory. Check again with fewer --cores."))
    finally:
        pool.kill_workers()
    return list(dict.fromkeys(str(problem) for error in errors for problem in error.problems()))


def _listed(task: Callable[[], Iterable[CovaryError]]) -> list[CovaryError]:
    with warnings.catch_warnings(record=True):  # unlike a filter, this holds against those that libraries add
        return list(task())


def _strays(project: Project) -> Iterator[CovaryError]:
    config = project.root / "config"
    misplaced = (path for path in config.glob("[!.]*.y*ml") if path.stem != "config")
    for path in sorted([*misplaced, *config.glob("*/[!.]*.y*ml.txt")]):
        message = "This file is not read. A spec ends in .yaml, and lies in config/reports or config/datasets."
        yield CovaryError(message, Location(path.relative_to(project.root).as_posix()))


def _despite_dataset(root: Path, plan: ReportPlan) -> Iterator[CovaryError]:
    """A fault in the id or an exclusion stops cleaning, but the report's names can be looked up without those."""
    spec = plan.dataset.spec.model_copy(update={"id": None, "exclude": []})
    try:
        dataset = clean(root, plan.dataset.source, spec, plan.variables, plan.conditions())
        ReportData(dataset, plan.source, plan.spec, plan.analyses).check()
    except CovaryError as error:
        yield from (problem for problem in error.problems() if problem.at and problem.at.file == plan.source.file)


def _of_reports(root: Path, plans: Sequence[ReportPlan]) -> Iterator[CovaryError]:
    """Those that share a dataset."""
    cleaning = DatasetJob(root, plans[0].dataset, plans)
    try:
        with explaining("clean", cleaning, _EVIDENCE):
            dataset = steps.clean(cleaning)
    except CovaryError as error:
        yield error
        yield from (problem for plan in plans for problem in _despite_dataset(root, plan))
        return
    for plan in plans:
        yield from _of_report(ReportJob(root, plan, root, ["html"], resample=False), dataset)


def _of_report(job: ReportJob, dataset: Dataset) -> Iterator[CovaryError]:
    try:
        with explaining("check", job, _EVIDENCE):
            if job.plan.spec.for_each and job.level is None:
                for part in steps.levels(job, dataset).values():
                    errors = _of_report(replace(job, level=part["level"]), dataset)
                    yield from (CovaryError(f"{part['name']}: {error}") for error in errors)
            else:
                values = InMemory(job, {"clean": dataset})
                values.value_of("results")
                values.value_of("write")
    except CovaryError as error:
        yield error
