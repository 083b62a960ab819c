"""What each step depends on. Snakemake reruns a step when its key changes.

A key covers the keys of the steps before it, so nothing rests on the dates of files, which copying a project resets.
"""

from collections.abc import Callable, Iterable

from covary.analyses import registry
from covary.pipeline import checksums
from covary.pipeline.checksums import key
from covary.pipeline.job import ReportJob
from covary.pipeline.project import DatasetPlan, ReportPlan

_WORDING = {"heading", "before", "after", "acknowledge", "like"}
_NUMERIC_SETTINGS = {"alpha", "confidence", "seed", "strength", "sample", "for_each"}


def data_needs(plan: ReportPlan) -> str:
    # Whether a name such as a*b is a column is not known yet, so both readings count.
    asked = {*plan.variables(lambda _: True), *plan.variables(lambda _: False)}
    return key(_data(plan.dataset), sorted(asked), sorted(plan.conditions()))


def edition(plan: ReportPlan) -> str:
    """Everything that a document depends on. Two documents of one edition show the same results in the same words."""
    return key(_data(plan.dataset), plan.specs, plan.templates_key)


def _data(dataset: DatasetPlan) -> str:
    return key(checksums.code(), dataset.source, dataset.checksums)


def _numbers(plan: ReportPlan, analyses: Iterable[str]) -> str:
    specs = {name: plan.analyses[name].model_dump(exclude=_WORDING) for name in analyses}
    return key(_data(plan.dataset), plan.spec.model_dump(include=_NUMERIC_SETTINGS), specs)


def _all_numbers(job: ReportJob) -> str:
    return _numbers(job.plan, job.plan.analyses)


def _models(job: ReportJob) -> str:
    fitted = [name for name, spec in job.plan.analyses.items() if registry.STAGES[spec.type] == "fit"]
    return _numbers(job.plan, job.plan.analyses if job.plan.spec.sample == "common" else fitted)


KEYS: dict[str, Callable[[ReportJob], str]] = {
    "levels": lambda job: key(_data(job.plan.dataset), job.plan.spec.for_each, job.plan.spec.min_cases, job.rivals),
    "correlate": _all_numbers,  # it describes the variables of every analysis
    "fit": _models,
    "diagnose": _models,
    "draw": _all_numbers,
    **dict.fromkeys(("results", "html", "pdf", "docx"), lambda job: job.edition),
    "publish": lambda job: key(job.edition, sorted(job.formats)),
}
