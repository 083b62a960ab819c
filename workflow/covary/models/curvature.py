"""Whether a relation is curved, and why: a predictor that wants a logarithm, or groups with different slopes."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
from scipy import stats

from covary.analysis_type import Caution, Context
from covary.arrays import Floats
from covary.data.table import Sample
from covary.models.equation import Equation
from covary.models.outline import Outline
from covary.models.pooling import pooled
from covary.models.probing import Probe
from covary.stats.design.matrix import build_design
from covary.stats.design.terms import Term, uncontained, without

SURE = 0.01  # the p value below which a check is sure of a departure
NOTABLE_GAIN = 0.01  # in R²
SKEWED = 0.5
_MAX_GROUPINGS, _MAX_GROUPS = 5, 12


@dataclass(frozen=True)
class Rival:
    """Another account of a significant product or power, with that term's test once the model allows for it."""

    variable: str
    form: Literal["log", "square", "squares", "groups"]  # of `groups`, the variable's levels get their own slopes
    test: Any


@dataclass(frozen=True)
class Unequal:
    """Groups that differ in the slope of a curved predictor, and whether they still do beside the curve."""

    group: str
    test: Any
    rival: Rival | None
    survives: bool
    extremes: tuple[str, str]  # the levels with the highest and the lowest slope


@dataclass(frozen=True)
class Retest:
    """Another predictor, once the curve is in the model."""

    term: str
    test: Any
    verdict: Literal["kept", "reversed", "lost", "gained"] | None  # none if it is significant in neither model


def squares(equation: Equation) -> dict[str, Floats]:
    """Of the continuous predictors that have no power yet."""
    design, columns = equation.design, equation.problem.sample.columns
    return {name: (columns[name] - design.codings[name].mean) ** 2 for name in _straight(equation)}


def with_squares[E: Equation](equation: E) -> E | None:
    names = _straight(equation)
    return refit(equation, [*equation.design.terms, *map(_square, names)]) if names else None


def nonlinearity[E: Equation](
    equation: E,
    tests: Mapping[str | None, tuple[Any, float]],
    context: Context,
    r2: Callable[[E], float],
    notable: Collection[str] = (),
    freed: E | None = None,
) -> list[Caution]:
    """`tests` has the test and the gain in R² of each predictor's square, and under None those of RESET.

    The squares of `notable` are large enough whatever their gain. `freed` is a better model for comparing slopes.
    """
    failed = {
        name: found
        for name, found in tests.items()
        if found[0].p * len(tests) < SURE and (found[1] >= NOTABLE_GAIN or name in notable)
    }
    if not failed:
        return []
    # A predictor names the cause, so it goes before RESET.
    name = max(failed, key=lambda name: (name is not None, failed[name][1]))
    logged = _logged(equation, equation.design.terms, name) if name else None
    grouped = _within_groups(equation, name, context.alpha) if name else None
    facts = {"outcome": equation.problem.outcome, "test": failed[name][0], "gain": failed[name][1], "variable": name}
    facts["log_r2"] = r2(logged) if logged and not r2(logged) <= r2(equation) else None  # NaN if it has no R²
    facts["unequal"] = _unequal_slopes(freed or equation, name, context) if name else None
    return [Caution("nonlinearity", facts | {"within": grouped and grouped.variable})]


def with_retests(equation: Equation, cautions: Iterable[Caution], model: Outline, context: Context) -> list[Caution]:
    """Adds its shape and its consequence to a curve that has no other account."""

    terms = equation.design.terms

    def retested(caution: Caution) -> Caution:
        name, focal = caution.facts["variable"], {term.name for term in model.focal}
        if not name or caution.facts["log_r2"] or caution.facts["within"]:
            return caution
        straight, curved = (pooled(each, context) for each in (equation, refit(equation, [*terms, _square(name)])))
        if not (straight and curved):
            return caution
        others = [t for t in uncontained(terms) if t.name in focal and name not in t.variables]
        retests = [] if caution.facts["unequal"] else [_retest(straight, curved, t, context.alpha) for t in others]
        ends = Probe.of(curved, context).end_slopes(name)
        found = {"retests": [each for each in retests if each.test.p >= 0], "ends": ends}
        return replace(caution, facts={**caution.facts, **found})

    return [retested(caution) if caution.kind == "nonlinearity" else caution for caution in cautions]


def _retest(straight: Equation, curved: Equation, term: Term, alpha: float) -> Retest:
    test, was = curved.test([term]), straight.test([term]).p < alpha
    if not test.p < alpha:
        return Retest(term.name, test, "lost" if was else None)
    before, after = (each.slope_rows([term]) @ each.parameters.b for each in (straight, curved))
    return Retest(term.name, test, "gained" if not was else "reversed" if before @ after < 0 else "kept")


def rivals(equation: Equation, tests: Mapping[str, Any], context: Context) -> dict[str, Rival]:
    """A curve can pass for an interaction, and groups can pass for a curve."""
    found = {}
    for term in equation.design.terms:
        if term.degree == 2 and term.name in tests and tests[term.name].p < context.alpha:
            if term.variables[1:]:
                found[term.name] = _curve(equation, term, context)
            elif not context.imputations:  # one dataset says nothing of a pooled test
                found[term.name] = _within_groups(equation, term.variables[0], context.alpha)
    return {name: rival for name, rival in found.items() if rival}


def _straight(equation: Equation) -> list[str]:
    design = equation.design
    return [name for name in design.variables if design.codings[name].continuous and _square(name) not in design.terms]


def _square(name: str) -> Term:
    return Term(((name, 2),))


def refit[E: Equation](equation: E, terms: Iterable[Term], sample: Sample | None = None) -> E | None:
    """With terms that the spec does not list, or other values of a predictor."""
    problem, sample = equation.problem, sample or equation.problem.sample
    design = build_design(sample, list(dict.fromkeys(terms)), weights=problem.data.weights)
    data = replace(problem.data, x=design.matrix(sample.columns, len(sample)))
    return replace(problem, sample=sample, design=design, data=data).attempt()


def _bend(equation: Equation, terms: Iterable[Term], name: str, sample: Sample | None = None) -> Any:
    """The test of this variable's square beside these terms, or None."""
    curved = refit(equation, [*terms, _square(name)], sample)
    return curved and curved.test([_square(name)])


def _logged[E: Equation](equation: E, terms: Sequence[Term], name: str) -> E | None:
    """The model with the variable's logarithm, if it is positive and skewed and that leaves no curve beside `terms`."""
    values = equation.problem.sample.columns[name]
    if values.min() <= 0 or stats.skew(values) < SKEWED:
        return None
    sample = equation.problem.sample.with_columns({name: np.log(values)})
    gone = _vanished(_bend(equation, terms, name), _bend(equation, terms, name, sample))
    return refit(equation, equation.design.terms, sample) if gone else None


def _vanished(before: Any, after: Any) -> bool:
    """Whether a square's test is no longer sure, and has lost most of its statistic."""
    return bool(before and after and after.p >= SURE and after.chi_square < before.chi_square / 2)


def _within_groups(equation: Equation, name: str, alpha: float) -> Rival | None:
    problem, terms = equation.problem, equation.design.terms
    groupings = [
        group
        for group, variable in problem.sample.variables.items()
        if 1 < len(variable.levels) <= _MAX_GROUPS and group != problem.outcome and Term.of(name, group) not in terms
    ]
    for group in groupings[:_MAX_GROUPINGS]:
        added = [Term.of(group), Term.of(name, group)]
        # More terms also cost power, so the groups must themselves account for something.
        grouped = refit(equation, [*without(terms, [_square(name)]), *added])
        if grouped and grouped.test(without(added, terms)).p < SURE:
            test = _bend(equation, [*terms, *added], name)
            if _vanished(_bend(equation, terms, name), test) and test.p >= alpha:
                return Rival(group, "groups", test)
    return None


def _unequal_slopes(equation: Equation, name: str, context: Context) -> Unequal | None:
    """The first of the model's own factors whose levels surely differ in this variable's slope, with that test."""
    design = equation.design
    factors = [group for group in design.variables if 1 < len(design.codings[group].variable.levels) <= _MAX_GROUPS]
    for group in factors[:_MAX_GROUPINGS]:
        product = Term.of(name, group)
        grouped = refit(equation, [*design.terms, product]) if product not in design.terms else None
        if grouped and (test := grouped.test([product])).p < SURE:
            rival, variable = _curve(grouped, product, context), design.codings[group].variable
            gaps = dict(zip(variable.contrasted, grouped.slope_rows([product]) @ grouped.parameters.b, strict=False))
            order = sorted(variable.levels, key=lambda level: gaps.get(level, 0))
            return Unequal(group, test, rival, bool(rival and rival.test.p < context.alpha), (order[-1], order[0]))
    return None


def _curve(equation: Equation, product: Term, context: Context) -> Rival | None:
    others = without(equation.design.terms, [product])
    bends = {name: _bend(equation, others, name) for name in _straight(equation) if name in product.variables}
    if not (curved := [name for name, test in bends.items() if test and test.p < SURE]):
        return None
    name = max(curved, key=lambda name: bends[name].chi_square)
    if not context.imputations and (logged := _logged(equation, others, name)):
        return Rival(name, "log", logged.test([product]))
    beside = (_bend(equation, [*others, _square(name)], other) for other in curved if other != name)
    both = any(test and test.p < SURE for test in beside)
    squared = pooled(refit(equation, [*equation.design.terms, *map(_square, curved if both else [name])]), context)
    return Rival(name, "squares" if both else "square", squared.test([product])) if squared else None
