"""Runs analyses of any type, and raises the cautions that all types share."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from covary.analyses import registry
from covary.analyses.declared import for_each_analysis
from covary.analyses.study import Study
from covary.analyses.unit import Caution, Findings
from covary.data.dataset import Flow
from covary.data.table import Expression, Sample, Variable
from covary.spec.report import AnalysisSpec

NOTABLE_LOSS = 0.05


@dataclass(frozen=True)
class Rows:
    selected: int  # by `where`
    used: int
    blanks: tuple[tuple[Variable, int], ...] = ()  # among the selected rows, most first
    pairwise: bool = False  # incomplete rows took part, so `used` is the fewest behind any estimate

    @property
    def lost(self) -> int:
        return self.selected - self.used

    @property
    def share_lost(self) -> float:
        return self.lost / self.selected


@dataclass(frozen=True)
class Outcome:
    spec: AnalysisSpec  # as it was estimated, so its heading and Markdown may be out of date
    findings: Findings[Any]
    variables: Mapping[str, Variable]
    rows: Rows
    where: Expression | None = None


@dataclass(frozen=True)
class Overview:
    """What a report says of its data before any analysis."""

    descriptives: Outcome
    flow: Flow
    variables: Mapping[str, Variable]  # every one that is used, described or not
    grouping: Variable | None
    has_cases: bool


def estimate(study: Study, stage: registry.Stage, aggregate: bool) -> dict[str, Outcome]:
    def outcome(name: str) -> Outcome:
        spec = study.analyses[name]
        context = study.context(spec)
        findings = registry.unit(spec.type).estimate(spec, context)
        rows = _rows(study, spec, findings.rows_used or len(context.sample))
        shared = _shared_cautions(spec, context.sample, rows, aggregate)
        findings = replace(findings, cautions=(*findings.cautions, *shared))
        where = condition.worded if (condition := study.condition(spec)) else None
        return Outcome(spec, findings, context.sample.variables, rows, where)

    study.check()
    names = (name for name, spec in study.analyses.items() if registry.STAGES[spec.type] == stage)
    return for_each_analysis(study.source, names, outcome)


def diagnose(study: Study, estimated: Mapping[str, Outcome]) -> dict[str, Outcome]:
    def outcome(name: str) -> Outcome:
        spec, findings = study.analyses[name], estimated[name].findings
        if examine := registry.unit(spec.type).diagnose:
            findings = examine(spec, study.context(spec), findings)
        return replace(estimated[name], findings=replace(findings, carried=None))

    return for_each_analysis(study.source, estimated, outcome)


def overview(study: Study) -> Overview:
    study.check()
    sample = study.dataset.sample.only(study.used).take(study.rows)
    spec = registry.spec_model("descriptives").model_construct(type="descriptives", variables=study.described)
    findings = registry.unit(spec.type).estimate(spec, study.context_of(sample.only(study.described)))
    descriptives = Outcome(spec, findings, sample.variables, Rows(len(sample), len(sample)))
    grouping = study.grouping.variables[study.report.for_each] if study.report.for_each else None
    return Overview(descriptives, study.dataset.flow.about(study.used), sample.variables, grouping, sample.has_cases)


def _rows(study: Study, spec: AnalysisSpec, used: int) -> Rows:
    selected, sample = study.selected(spec), study.dataset.sample
    if used >= (total := int(selected.sum())):
        return Rows(total, total)
    required = study.required_by(spec)
    counts = {
        name: int((np.isnan(sample.columns[name]) & selected).sum()) for name in required or study.needed_by(spec)
    }
    blanks = sorted(((sample.variables[name], n) for name, n in counts.items() if n), key=lambda pair: -pair[1])
    return Rows(total, used, tuple(blanks), pairwise=not required)


def _shared_cautions(spec: AnalysisSpec, sample: Sample, rows: Rows, aggregate: bool) -> Iterator[Caution]:
    if rows.share_lost > NOTABLE_LOSS:
        yield Caution("missing-data", {"rows": rows})
    if aggregate and spec.relates_variables:
        yield Caution("aggregation")
    for variable in sample.variables.values():
        if variable.scale and variable.scale.discordant:
            yield Caution("scale", {"variable": variable})
