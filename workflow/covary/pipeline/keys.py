"""What each step depends on besides other steps. Snakemake reruns a step when its key changes."""

from collections.abc import Iterable
from functools import cached_property

from covary.analyses import registry
from covary.pipeline import checksums
from covary.pipeline.checksums import key
from covary.pipeline.project import DatasetPlan, Project, ReportPlan

_WORDING = {"heading", "before", "after", "acknowledge", "like"}
_NUMERIC_SETTINGS = {"alpha", "confidence", "seed", "strength", "sample", "for_each"}


class Keys:
    def __init__(self, project: Project) -> None:
        self._project = project

    def clean(self, plan: ReportPlan) -> str:
        # Whether a name such as a*b is a column is not known yet, so both readings count.
        asked = {*plan.variables(lambda _: True), *plan.variables(lambda _: False)}
        return key(self._data(plan.dataset), sorted(asked), sorted(plan.conditions()))

    def levels(self, plan: ReportPlan) -> str:
        return key(self._data(plan.dataset), plan.spec.for_each, plan.spec.min_cases, self._project.rivals(plan.name))

    def correlate(self, plan: ReportPlan) -> str:
        return self._numbers(plan, plan.analyses)  # it describes the variables of every analysis

    def fit(self, plan: ReportPlan) -> str:
        fitted = [name for name, spec in plan.analyses.items() if registry.STAGES[spec.type] == "fit"]
        return self._numbers(plan, plan.analyses if plan.spec.sample == "common" else fitted)

    def draw(self, plan: ReportPlan) -> str:
        return key(self._builtin_templates, list(plan.analyses))

    def wording(self, plan: ReportPlan) -> str:
        """Everything that a document depends on. Two documents with one key show the same results."""
        return key(self._data(plan.dataset), plan.specs, plan.templates, self._builtin_templates)

    @cached_property
    def _builtin_templates(self) -> str:
        return checksums.builtin_templates()

    def _data(self, dataset: DatasetPlan) -> str:
        return key(checksums.code(), dataset.source, dataset.checksums)

    def _numbers(self, plan: ReportPlan, analyses: Iterable[str]) -> str:
        specs = {name: plan.analyses[name].model_dump(exclude=_WORDING) for name in analyses}
        return key(self._data(plan.dataset), plan.spec.model_dump(include=_NUMERIC_SETTINGS), specs)
