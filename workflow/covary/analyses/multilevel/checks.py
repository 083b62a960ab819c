"""The checks of a multilevel model. As in a regression, a caution needs a departure that is both sure and large."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import takewhile

import numpy as np

from covary.analyses.multilevel.equation import Mixed
from covary.analyses.regression.checks import ERROR_RATIO, OUTLIER_SHARE, Curvature, Outlier
from covary.analysis_type import PRIVATE, Caution, Context
from covary.arrays import Floats
from covary.models.curvature import SURE, nonlinearity, squares
from covary.models.influence import JOINT_SHIFT
from covary.models.omitted import Omitted, clearest_product
from covary.stats import least_squares, multilevel
from covary.stats.design.terms import Term
from covary.stats.diagnostics.residuals import spread_ratio
from covary.stats.inference.contrasts import ChiSquareTest, Contrast, FTest

_WORTH_A_REFIT = 1.1  # the ratio of a slope's sandwich error to its own
_MAX_OUTLIERS = 10  # each takes a refit
_CURVE_SHARE = 0.05  # of the residual variance, since growth and the groups' differences can dwarf any curve in R²
_SPREAD_RATIO = 1.5  # between the residuals' SDs in the outer thirds of the predictions


@dataclass(frozen=True)
class Varying:
    """A slope that the model takes to be the same in every group, and that is not."""

    term: str
    test: ChiSquareTest
    se_ratio: float  # the most that a standard error grows once it varies
    coefficients: Mapping[str, Contrast] = field(metadata=PRIVATE)
    displaced: Mapping[str, Omitted | None] = field(default_factory=dict, metadata=PRIVATE)


@dataclass(frozen=True)
class Diagnostics:
    curvature: Mapping[str, Curvature]
    unequal_variance: FTest | None
    outlier: Outlier | None
    varying_slope: Varying | None
    without_group: Mapping[str, Contrast] | None  # the coefficients without a group on which they depend


def check(equation: Mixed, within: Sequence[Term], context: Context) -> tuple[Diagnostics, list[Caution]]:
    """`within` are the terms that could have a random slope."""
    fit, outcome, confidence = equation.mixed, equation.problem.outcome, context.confidence
    curves, omitted = _curvature(equation), _omitted(equation, within, confidence)
    # A slope that varies would pass for noise, and for unequal spread, so it is freed.
    freed = (omitted and equation.with_varying([*equation.varying, Term.of(omitted.term)])) or equation
    omitted = omitted and replace(omitted, displaced=_displaced(equation, freed, omitted.term, within, context))
    spread, fan = _spread(freed), spread_ratio(equation.data.y - fit.residuals, fit.standardized)
    outlier, without_group = _outlier(equation, confidence), _without_group(equation, confidence)
    tests = {name: (curve, curve.r2) for name, curve in curves.items()}
    least = _CURVE_SHARE * freed.mixed.sigma**2 / fit.total_variance
    notable = [name for name, curve in curves.items() if Term.of(name) in within and curve.r2 >= least]
    cautions = nonlinearity(equation, dict(tests.items()), context, lambda e: e.mixed.marginal_r2, notable, freed)
    if omitted:
        codings, products = equation.design.codings, filter(None, omitted.displaced.values())
        slopes = (p for p in products if [codings[name].variable.categorical for name in p.variables] == [False, True])
        cautions.append(Caution("varying-slope", {"omitted": omitted, "product": next(slopes, None)}))
    wider, ratios = max(fan, 1 / fan) if fan else 0, _sandwich_ratios(freed)
    sizes = {
        "se_ratio": float(ratios.max()) if ratios.max() > ERROR_RATIO else None,
        "ratio": wider if wider > _SPREAD_RATIO else None,
    }
    if spread and spread.p < SURE and any(sizes.values()):
        slope = equation.design.columns[ratios.argmax()].name
        cautions.append(Caution("heteroscedasticity", {"test": spread, "rising": fan > 1, "slope": slope, **sizes}))
    elif outlier and outlier.without and not omitted:
        cautions.append(Caution("outlier", {"outcome": outcome, "test": outlier}))
    cautions += [Caution("influence")] if without_group else []
    return Diagnostics(curves, spread, outlier, omitted, without_group), cautions


def _errors(equation: Mixed) -> Floats:
    return np.sqrt(equation.estimates.covariance(np.eye(len(equation.estimates.b))).diagonal())


def _sandwich_ratios(equation: Mixed) -> Floats:
    return np.asarray(np.linalg.norm(equation.mixed.pulls, axis=0) / _errors(equation))[1:]


def _attempt(equation: Mixed, x: Floats, y: Floats, z: Floats) -> multilevel.MixedFit | None:
    try:
        return multilevel.fit(x, y, z, equation.groups)
    except least_squares.DependentColumnsError, multilevel.NoResidualError, multilevel.NotConvergedError:
        return None


def _extended(equation: Mixed, columns: Sequence[Floats], confidence: float) -> list[Contrast]:
    """The coefficients once these columns follow the model's own; none if they cannot be estimated."""
    fit = _attempt(equation, np.column_stack([equation.data.x, *columns]), equation.data.y, equation.z)
    return fit.estimates.coefficients(confidence) if fit else []


def _curvature(equation: Mixed) -> dict[str, Curvature]:
    """The squares enter together, so that one fit tests them all."""
    added, x, found = squares(equation), equation.data.x, {}
    coefficients = _extended(equation, list(added.values()), 0.95) if added else []
    for name, c in zip(added, coefficients[x.shape[1] + 1 :], strict=False):
        gain = c.b**2 * least_squares.fit(x, added[name]).ss_residual / len(x) / equation.mixed.total_variance
        found[name] = Curvature(c.t**2, (1, c.df), c.p, gain)
    return found


def _spread(equation: Mixed) -> FTest | None:
    """The squared residuals are grouped too."""
    x = np.column_stack([equation.data.x, *squares(equation).values()])
    fit = _attempt(equation, x, equation.mixed.standardized**2, x[:, :0])
    return fit.estimates.wald(range(x.shape[1])) if fit else None


def _outlier(equation: Mixed, confidence: float) -> Outlier | None:
    """A column that marks one case tests it as its deleted residual would, and leaves it out of the other estimates."""
    residuals, case = equation.mixed.residuals, equation.problem.sample.case
    row, *next_rows = np.argsort(-np.abs(equation.mixed.standardized), kind="stable")[:_MAX_OUTLIERS].tolist()

    def marked(*rows: int) -> list[Contrast]:
        return _extended(equation, [np.eye(1, len(residuals), each)[0] for each in rows], confidence)

    def is_outlier(other: int) -> bool:
        return any(c.p * len(residuals) < SURE for c in marked(other)[-1:])

    if not (coefficients := marked(row)):
        return None
    own = coefficients[-1]
    found = Outlier(case(row), own.t, min(own.p * len(residuals), 1), own.b, round(own.df), row)
    if not (found.p_bonferroni < SURE and residuals[row] ** 2 > OUTLIER_SHARE * residuals @ residuals):
        return found
    others = {other: case(other) for other in takewhile(is_outlier, next_rows)}
    without = dict(zip(equation.design.names, marked(row, *others) if others else coefficients, strict=False))
    return replace(found, without=without, others=others, uncounted=len(others) == len(next_rows))


def _omitted(equation: Mixed, within: Sequence[Term], confidence: float) -> Varying | None:
    design, ratios, found = equation.design, _sandwich_ratios(equation), []
    candidates = [term for term in within if term not in equation.varying]
    for term in candidates:
        affected = design.places(other for other in design.terms if other == term or other.contains(term))
        if ratios[affected].max() > _WORTH_A_REFIT and (freed := equation.with_varying([*equation.varying, term])):
            test, growth = freed.mixed.against(equation.mixed), (_errors(freed) / _errors(equation))[1:][affected].max()
            if test.p * len(candidates) < SURE and growth > ERROR_RATIO:
                found.append(Varying(term.name, test, float(growth), freed.contrasts(confidence)))
    return max(found, key=lambda each: each.se_ratio, default=None)


def _displaced(
    equation: Mixed, freed: Mixed, slope: str, within: Sequence[Term], context: Context
) -> dict[str, Omitted | None]:
    """The groups' own variables whose coefficients move by over a standard error once this slope varies.

    The freed model compares groups where they vary least, such as at the start of growth, so its coefficients answer
    another question. The cause is a product with the slope, which each has if that is significant.
    """
    design, found = equation.design, dict[str, Omitted | None]()
    moved = (np.abs(freed.estimates.b - equation.estimates.b) > _errors(equation))[1:]
    for term in design.terms if slope in design.variables else ():
        if term.degree == 1 and term not in within and moved[design.places([term])].any():
            product = Term.of(slope, term.name)
            if product not in design.terms:
                own = clearest_product(freed, [product], context)[0]
                found[term.name] = own if own and own.test.p < context.alpha else None
    return found


def _without_group(equation: Mixed, confidence: float) -> dict[str, Contrast] | None:
    group = np.abs(equation.mixed.pulls / _errors(equation))[:, 1:].max(axis=1).argmax()
    if not (rest := equation.without(np.flatnonzero(equation.groups == group).tolist())):
        return None
    shifts = np.abs(rest.estimates.b - equation.estimates.b) / np.maximum(_errors(rest), _errors(equation))
    return rest.contrasts(confidence) if shifts[1:].max() > JOINT_SHIFT else None
