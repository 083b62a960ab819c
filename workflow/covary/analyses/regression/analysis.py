"""Estimates a regression, then checks it."""

from dataclasses import replace
from functools import partial

import numpy as np

from covary.analyses.regression.anova import detectable, type_three
from covary.analyses.regression.checks import check
from covary.analyses.regression.corrected import check_correctable, correct
from covary.analyses.regression.equation import Linear
from covary.analyses.regression.figures import check_figures, finding_figures, groups_figure
from covary.analyses.regression.groups import compare_groups
from covary.analyses.regression.result import Regression
from covary.analyses.regression.spec import RegressionSpec
from covary.analyses.regression.stepping import select
from covary.analyses.regression.tables import tables
from covary.analysis_type import AnalysisType, Caution, Context, Estimated
from covary.arrays import Floats
from covary.data.table import Sample
from covary.errors import CovaryError
from covary.models.curvature import NOTABLE_GAIN, SURE, rivals, with_retests
from covary.models.equation import Problem
from covary.models.figures import drawn
from covary.models.omitted import Omitted, clearest_product
from covary.models.outcome import Event, code_event, is_two_valued
from covary.models.outline import Outline
from covary.models.pipeline import estimate_model, nested_test
from covary.models.pooling import over_imputations
from covary.models.preparation import set_up
from covary.models.probing import Probe
from covary.stats.design.terms import Term


def estimate(spec: RegressionSpec, context: Context) -> Estimated[Regression]:
    problem = _problem(spec, context.sample)
    if spec.correct_for_reliability:
        check_correctable(problem.design)
    selected, left_out = select(spec, problem) if spec.select else (None, {})
    found = estimate_model(spec, problem, context, selected)
    equation, cautions, figures = found.equation, found.cautions, {}
    impossible = _impossible(equation) if problem.event else None
    result = Regression(**vars(found.result), left_out=left_out, impossible_predictions=impossible)
    result = replace(result, anova=type_three(equation), reversed_by=_reversals(equation))
    # Clusters, weights and imputation change the sample's effective size by an amount that the formula does not know.
    if context.power and problem.data.clusters is None and problem.data.weights is None and not spec.fills_gaps:
        result = replace(result, detectable=detectable(result.n, result.fit.df_residual, context.alpha, context.power))
    if spec.by:
        compared = compare_groups(equation, spec.by, context.confidence)
        result = replace(result, groups=compared.groups, chow=compared.chow, differences=compared.differences)
        figures["groups"] = groups_figure(compared.interacted, result, spec.by, context)
    if spec.correct_for_reliability:
        corrected, failures = correct(equation, context)
        result, cautions = replace(result, corrected=corrected), cautions + failures
    if context.sample.has_cases:
        figures |= finding_figures(equation, result, found.probe)
    # Refitting the chosen terms is quicker than writing the design to disk and reading it back.
    return Estimated(result, cautions, drawn(figures), carried=equation.design.terms)


def diagnose(spec: RegressionSpec, context: Context, estimated: Estimated[Regression]) -> Estimated[Regression]:
    result = estimated.result
    if result.fit.perfect or not estimated.carried or not context.sample.has_cases:
        return estimated
    equation = _problem(spec, context.sample).solve(estimated.carried)
    normal = not result.event and spec.weight_type != "sampling"
    checks = check(equation, context, equal_variance=normal)
    figures = check_figures(equation, checks, context.confidence, normal)
    if checks.named:
        pooled = over_imputations(equation.problem, context.imputations).solve(estimated.carried)
        figures |= finding_figures(pooled, result, Probe.of(pooled, context, spec.at), checks.named)
    if result.event:
        del figures["residuals"]
    result = replace(result, diagnostics=checks.diagnostics, influence=checks.influence, sensitivity=checks.sensitivity)
    result = replace(result, rivals=rivals(equation, result.terms, context))
    slopes = _equal_slopes(equation, result.outline, context)
    cautions = [*estimated.cautions, *with_retests(equation, checks.cautions, result.outline, context)]
    if slopes and slopes.test.p * slopes.tried < SURE and slopes.test.r2 >= NOTABLE_GAIN:
        cautions.append(Caution("unequal-slopes", {"product": slopes}))
    return Estimated(replace(result, equal_slopes=slopes), cautions, {**estimated.drawings, **drawn(figures)})


def _equal_slopes(equation: Linear, model: Outline, context: Context) -> Omitted | None:
    """An analysis of covariance compares groups that were assigned, or that are its only predictors of interest."""
    focal = [model.codings[name].variable for name in model.variables_of(model.focal)]
    groups = [each.name for each in focal if each.levels and (each.assigned or all(other.levels for other in focal))]
    products = [Term.of(name, group) for group in groups for name in model.variables if model.codings[name].continuous]
    return clearest_product(equation, products, context)[0]


def _problem(spec: RegressionSpec, sample: Sample) -> Problem[Linear]:
    errors = spec.standard_errors or ("cr2" if spec.cluster else None)
    problem = set_up(spec, sample, Linear, partial(_outcome, spec), errors or "classical")
    return replace(problem, errors="hc3") if not errors and (problem.event or problem.sampling) else problem


def _outcome(spec: RegressionSpec, sample: Sample) -> tuple[Floats, Event | None]:
    if spec.event or is_two_valued(sample, spec.outcome):
        return code_event(sample, spec.outcome, spec.event)
    if (variable := sample.variables[spec.outcome]).categorical:
        raise CovaryError(
            f'"{spec.outcome}" has {len(variable.levels)} categories, and a number is needed here. Use "type: '
            f'{"ordinal" if variable.ordered else "multinomial"}", or give it numbers with "recode".',
            key=("outcome",),
        )
    return sample.columns[spec.outcome], None


def _reversals(equation: Linear) -> dict[str, str]:
    """A correlation is the sum of each slope times its overlap. Where one term supplies most of the opposite sign."""
    design, r, found = equation.design, equation.decomposition.correlations, {}
    betas = np.linalg.lstsq(r[:-1, :-1], r[:-1, -1])[0]
    for j in np.flatnonzero(betas * r[:-1, -1] < 0):
        parts = {t.name: np.sign(r[j, -1]) * (betas * r[j, :-1])[design.places([t])].sum() for t in design.terms}
        largest = max(parts, key=parts.__getitem__)
        if parts[largest] > sum(part for part in parts.values() if part > 0) / 2:
            found[design.columns[j].name] = largest
    return found


def _impossible(equation: Linear) -> int:
    return int((np.abs(equation.fit.predict(equation.data.x) - 0.5) > 0.5 + 1e-10).sum())


TYPE = AnalysisType(estimate, tables, diagnose, nested_test(_problem))
