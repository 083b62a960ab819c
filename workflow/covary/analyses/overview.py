"""What a report says of its data before any analysis: whatever no analysis's own table will say."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from covary.analyses.correlation.exhibits import singles_out
from covary.analyses.correlation.spec import CorrelationSpec
from covary.analyses.descriptives.analysis import describe
from covary.analyses.descriptives.result import Descriptives
from covary.analyses.descriptives.spec import DescriptivesSpec
from covary.analyses.logistic.spec import LogisticSpec
from covary.analyses.regression.spec import RegressionSpec
from covary.analyses.report_data import ReportData
from covary.analyses.runner import Analysis, Rows
from covary.analysis_type import Estimated
from covary.data.dataset import Flow
from covary.data.table import Sample, Variable
from covary.spec.report import AnalysisSpec
from covary.stats.correlation.estimators import matrix, pairs_of

_CORRELATED = range(3, 13)  # numbers of variables whose correlations fit beside their means
_GROUPED = range(2, 5)  # numbers of groups that fit side by side


@dataclass(frozen=True)
class Overview:
    descriptives: Analysis
    flow: Flow
    variables: Mapping[str, Variable]  # every one that is used, described or not
    grouping: Variable | None
    has_cases: bool


def overview(data: ReportData) -> Overview:
    data.check()
    sample = data.dataset.sample.only(data.used).take(data.rows)
    spec = DescriptivesSpec.model_construct(type="descriptives", variables=data.described)
    result = describe(data.context_of(sample), data.described, None, {})
    cluster = next((name for spec in data.analyses.values() for name in spec.identifying()), None)
    recounted = dict(_recounted(data, cluster)) if cluster else {}
    result = replace(result, analysed=_analysed(data, result, cluster), recounted=recounted)
    descriptives = Analysis(spec, Estimated(result), sample.variables, Rows(len(sample), len(sample)))
    grouping = data.grouping.variables[data.report.for_each] if data.report.for_each else None
    return Overview(descriptives, data.dataset.flow.about(data.used), sample.variables, grouping, sample.has_cases)


def _analysed(data: ReportData, everyone: Descriptives, cluster: str | None) -> Descriptives:
    """The variables that no `descriptives` has, over the rows that entered some other analysis."""
    specs = list(data.analyses.values())
    others = [spec for spec in specs if not isinstance(spec, DescriptivesSpec)]
    rows = np.logical_or.reduce([data.analysed_rows(spec) for spec in others] or [data.rows])
    whole = [spec for spec in specs if not (rows & ~data.selected(spec)).any()]
    declared = {name for spec in whole if isinstance(spec, DescriptivesSpec) for name in data.needed_by(spec)}
    declared |= {name for spec in whole for name in _in_cells(data, spec)}
    names = [name for name in data.described if name not in declared and any(name in data.needed_by(s) for s in others)]
    names = _of_one_kind([data.dataset.sample.variables[name] for name in names])
    sample = data.dataset.sample.only([*names, *filter(None, [cluster])]).take(rows)
    events = [spec.outcome for spec in others if isinstance(spec, LogisticSpec) and spec.outcome in names]
    codes = {getattr(spec, "by", "") for spec in others}.intersection(names).union(events)
    known = {name: everyone.variables[name] for name in names if len(sample) == everyone.n and name not in codes}
    for name in codes:
        sample = sample.as_categorical(name)  # a code for groups or for an event has no mean
    matrices = [spec for spec in whole if isinstance(spec, CorrelationSpec) and spec.has_triangle]
    by = None if matrices or len(names) < 2 else _grouping(data, sample.only(names))
    found = describe(data.context_of(sample), [name for name in names if name != by], by, known, cluster)
    if matrices:
        return replace(found, in_a_matrix=[n for n in found.numeric if any(n in spec.variables for spec in matrices)])
    if by or len(found.numeric) not in _CORRELATED:
        return found
    r, _ = matrix(columns := [sample.columns[name] for name in found.numeric])
    # With the means and SDs, a correlation with a rare 0/1 variable would give the few cases' mean.
    rare = [singles_out([column], data.context_of(sample).min_cell) for column in columns]
    r[rare, :] = r[:, rare] = np.nan
    return replace(found, correlations={pair: float(r[pair]) for pair in pairs_of(columns)})


def _recounted(data: ReportData, cluster: str) -> Iterator[tuple[str | None, Descriptives]]:
    """A `descriptives` knows nothing of another analysis's clusters. With tests, its table must match them."""
    for name, spec in data.analyses.items():
        if isinstance(spec, DescriptivesSpec) and not spec.tests:
            sample = data.dataset.sample.only([*data.needed_by(spec), cluster]).take(data.analysed_rows(spec))
            yield (
                name,
                describe(data.context_of(sample), [n for n in spec.variables if n != spec.by], spec.by, {}, cluster),
            )


def _in_cells(data: ReportData, spec: AnalysisSpec) -> list[str]:
    """The outcome and the factors of a factorial design, which its table of cell means describes."""
    if not isinstance(spec, RegressionSpec) or spec.blocks or spec.select or spec.identifying():
        return []
    terms, variables = spec.plan(data.exists).predictors, data.dataset.sample.variables
    factors = {name for term in terms for name in term.variables}
    crossed = len(factors) > 1 and any(factors == set(term.variables) for term in terms)
    is_design = crossed and all(variables[name].categorical for name in factors)
    return [spec.outcome, *factors] if is_design and not variables[spec.outcome].categorical else []


def _of_one_kind(variables: Sequence[Variable]) -> list[str]:
    """Under `long`, one table cannot count both cases and occasions. The cases come first."""
    if all(variable.repeated for variable in variables):
        return []  # the occasions alone, which the Method has told
    return [variable.name for variable in [each for each in variables if each.per_case] or variables]


def _grouping(data: ReportData, sample: Sample) -> str | None:
    """An experiment is described by its conditions or occasions, and a study of an event by its outcome."""
    outcomes = [getattr(spec, "outcome", None) for spec in data.analyses.values()]
    possible = [variable for variable in sample.variables.values() if len(variable.levels) in _GROUPED]
    designed = [v.name for v in possible if v.assigned or v.repeated]
    return next(iter(designed + [v.name for v in possible if v.name in outcomes]), None)
