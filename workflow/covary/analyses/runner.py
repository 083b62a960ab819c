"""Runs analyses of any type, and raises the cautions that all types share."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from covary.analyses import registry
from covary.analyses.declared import for_each_analysis
from covary.analyses.imputation import Imputations, imputations, require_overlap
from covary.analyses.json_values import json_values
from covary.analyses.missing import Missing, beside, contrast_lost, describe_missing
from covary.analyses.report_data import ReportData
from covary.analysis_type import Caution, Context, Estimated, Fitted
from covary.data.table import Case, Expression, Variable
from covary.errors import CovaryError, suggest
from covary.models.pooling import averaged
from covary.models.spec import ModelSpec
from covary.spec.report import AnalysisSpec, Imputing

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
class Analysis:
    spec: AnalysisSpec  # as it was estimated, so its heading and Markdown may be out of date
    estimated: Estimated[Any]
    variables: Mapping[str, Variable]
    rows: Rows
    where: Expression | None = None
    has_small_group: bool = False  # so its full results could give away a person
    missing: Missing | None = None  # where incomplete rows were kept

    def values(self, name_case: Callable[[Case], str] = str) -> dict[str, Any]:
        """As results.json has it."""
        kept = {"missing": json_values(self.missing)} if self.missing else {}
        return {"type": self.spec.type, **json_values(self.estimated.result, name_case), **kept}


def estimate(
    data: ReportData, stage: registry.Stage, aggregate: bool, imputed: Mapping[str, bytes]
) -> dict[str, Analysis]:
    def analysis(name: str) -> Analysis:
        spec = data.analyses[name]
        context = _context(data, spec, imputed)
        estimated = _estimated(spec, context)
        if len(context.sample) < context.min_cell:
            raise CovaryError(
                f"This analysis has {len(context.sample):,} cases, and no summary is given of fewer than "
                f'{context.min_cell:,} people. If the rows are not people, give the dataset "name_cases: true".'
            )
        rows = _rows(data, spec, estimated.rows_used or len(context.sample))
        shared = _shared_cautions(data, spec, context, estimated.result, rows, aggregate)
        estimated = replace(estimated, cautions=(*estimated.cautions, *shared))
        where = condition.worded if (condition := data.condition(spec)) else None
        small, variables = _has_small_group(spec, context, estimated), {**context.sample.variables, **estimated.derived}
        return Analysis(spec, estimated, variables, rows, where, small, _missing(data, spec, context, estimated.result))

    def comparison(name: str) -> Analysis:
        spec = data.analyses[name]
        for other in spec.compared():
            if other not in done:
                raise CovaryError(f'There is no model "{other}" to compare. {suggest(other, done)}', key=("models",))
        models = {other: done[other] for other in spec.compared()}
        fitted = {
            other: Fitted(a.spec, a.estimated.result, _context(data, a.spec, imputed)) for other, a in models.items()
        }
        first = spec.compared()[0]
        estimated = registry.analysis_type(spec.type).estimate(spec, replace(fitted[first].context, compared=fitted))
        variables = {key: variable for model in models.values() for key, variable in model.variables.items()}
        small = any(model.has_small_group for model in models.values())
        return Analysis(spec, estimated, variables, models[first].rows, has_small_group=small)

    data.check()
    specs = {name: spec for name, spec in data.analyses.items() if registry.STAGES[spec.type] == stage}
    done = for_each_analysis(data.source, (name for name in specs if not specs[name].compared()), analysis)
    return done | for_each_analysis(data.source, (name for name in specs if name not in done), comparison)


def diagnose(data: ReportData, fitted: Mapping[str, Analysis], imputed: Mapping[str, bytes]) -> dict[str, Analysis]:
    def analysis(name: str) -> Analysis:
        spec, estimated = data.analyses[name], fitted[name].estimated
        if examine := registry.analysis_type(spec.type).diagnose:
            estimated = examine(spec, _context(data, spec, imputed), estimated)
        return replace(fitted[name], estimated=replace(estimated, carried=None))

    return for_each_analysis(data.source, fitted, analysis)


def _estimated(spec: AnalysisSpec, context: Context) -> Estimated[Any]:
    estimate = registry.analysis_type(spec.type).estimate
    estimated = estimate(spec, context)
    if not (context.imputations and isinstance(spec, ModelSpec)):
        return estimated
    each = [estimate(spec, replace(context, sample=sample, imputations=())).result for sample in context.imputations]
    return replace(estimated, result=averaged(estimated.result, each))


def _context(data: ReportData, spec: AnalysisSpec, imputed: Mapping[str, bytes]) -> Context:
    context = data.context(spec)
    if spec.fills_gaps == "fiml":
        require_overlap(context.sample)
    elif spec.fills_gaps and isinstance(spec, Imputing):
        observed = context.sample.only([*spec.analysed(data.exists), *spec.undescribed()])
        completed = imputations(data, spec, observed, imputed)
        return replace(context, sample=completed[0], imputations=completed, observed=observed)
    return context


def _missing(data: ReportData, spec: AnalysisSpec, context: Context, result: object) -> Missing | None:
    if not spec.fills_gaps:
        return None
    found = describe_missing(
        spec.fills_gaps, (context.observed or context.sample).only(spec.analysed(data.exists)), context.min_cell
    )
    if isinstance(context.imputations, Imputations):
        terms = spec.plan(data.exists).terms if isinstance(spec, ModelSpec) else ()
        bent = any(name in found.counts for term in terms if term.degree > 1 for name in term.variables)
        found = replace(
            found, imputations=len(context.imputations), iterations=context.imputations.iterations, compatible=bent
        )
    listwise = spec.model_copy(update={"missing": "listwise"})
    try:
        complete = registry.analysis_type(spec.type).estimate(listwise, replace(data.context(listwise), resample=False))
    except CovaryError:  # too few rows are complete
        return found
    return replace(found, beside=beside(result, complete.result, context.sample, context.min_cell))


def _rows(data: ReportData, spec: AnalysisSpec, used: int) -> Rows:
    selected, sample = data.selected(spec), data.dataset.sample
    if used >= (total := int(selected.sum())):
        return Rows(total, total)
    required = data.needed_by(spec) if spec.fills_gaps else data.required_by(spec)
    counts = {name: int((np.isnan(sample.columns[name]) & selected).sum()) for name in required or data.needed_by(spec)}
    blanks = sorted(((sample.variables[name], n) for name, n in counts.items() if n), key=lambda pair: -pair[1])
    return Rows(total, used, tuple(blanks), pairwise=not required)


def _has_small_group(spec: AnalysisSpec, context: Context, estimated: Estimated[Any]) -> bool:
    def sizes(value: Any) -> Iterator[int]:
        if isinstance(value, dict) and isinstance(value.get("n"), int):
            yield value["n"]
        for inner in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
            yield from sizes(inner)

    found = list(sizes(json_values(estimated.result)))
    for name, variable in context.sample.variables.items():
        column = context.sample.frame[name]
        if name not in spec.identifying() and (variable.categorical or column.head(1000).isin((0, 1, np.nan)).all()):
            found += column.value_counts().tolist()
    is_thin = any(getattr(estimated.result, key, ()) for key in ("scarce", "rare"))
    return is_thin or any(0 < size < context.min_cell for size in found)


def _lost_outcome(data: ReportData, spec: AnalysisSpec, result: Any, min_cell: int) -> dict[str, Any]:
    """Only unweighted rows that are each a person can be compared so simply, or counted against `min_cell`."""
    if not isinstance(spec, ModelSpec) or spec.fills_gaps or spec.identifying() or getattr(spec, "weights", None):
        return {}
    selected = data.selected(spec)
    sample, used = data.dataset.sample.only([spec.outcome]).take(selected), data.analysed_rows(spec)[selected]
    if sample.occasions > 1 or (sample.ids is not None and sample.ids.dropna().duplicated().any()):
        return {}
    known = sample.complete_rows([spec.outcome])[~used]
    if 2 * known.sum() < len(known):  # a minority cannot speak for the rows that were lost
        return {}
    return {
        "differing": contrast_lost(sample, spec.outcome, result.event, used, min_cell),
        "observed": int(known.sum()),
    }


def _shared_cautions(
    data: ReportData, spec: AnalysisSpec, context: Context, result: Any, rows: Rows, aggregate: bool
) -> Iterator[Caution]:
    if isinstance(context.imputations, Imputations) and context.imputations.unsettled and context.resample:
        yield Caution("unsettled", {"names": context.imputations.unsettled, "rounds": context.imputations.iterations})
    if rows.share_lost > NOTABLE_LOSS:
        yield Caution("missing-data", {"rows": rows, **_lost_outcome(data, spec, result, context.min_cell)})
    if aggregate and spec.relates_variables:
        yield Caution("aggregation")
    for variable in context.sample.variables.values():
        if variable.scale and variable.scale.discordant:
            yield Caution("scale", {"variable": variable})
