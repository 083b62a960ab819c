"""What is worth telling of a multilevel model besides its coefficients: how groups vary, and how the levels differ."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from scipy import stats

from covary.analyses.multilevel.result import Multilevel
from covary.analyses.multilevel.spec import MultilevelSpec, parts
from covary.analysis_type import Presentation
from covary.apa.numbers import fixed, spread_decimals
from covary.findings import models
from covary.findings.models.checks import worth_telling
from covary.findings.models.estimates import Estimate, Reading, Shift
from covary.findings.verdicts import Direction
from covary.models.outline import Predictor
from covary.stats.inference.contrasts import ChiSquareTest


@dataclass(frozen=True)
class Contextual:
    variable: str
    estimate: Estimate
    strength: Direction | None  # of the association between groups, where the two levels agree in sign
    opposite: bool


@dataclass(frozen=True)
class Slope:
    term: Predictor
    test: ChiSquareTest
    varies: bool
    sd: str | None  # printed, where the term has one coefficient
    limits: Sequence[str]  # of most groups' slopes, where the term has one average slope
    moderators: Sequence[str]


@dataclass(frozen=True)
class Found(models.Found):
    contextual: Sequence[Contextual]
    slopes: Sequence[Slope]
    with_slope: Sequence[Shift]  # once an omitted random slope is added: that slope, and the verdicts that change
    without_group: Sequence[Shift]


def judge(spec: MultilevelSpec, result: Multilevel, shown: Presentation) -> Found:
    reading, checks = Reading(spec, result, shown), result.diagnostics

    def shifts(refit: Mapping[str, Any] | None) -> list[Shift]:
        return reading.shifts(result.coefficients, refit or {}, reading.model.focal_slopes)

    omitted = checks.varying_slope if checks else None
    freed = [
        shift
        for shift in shifts(omitted.coefficients if omitted else None)
        if omitted and reading.model.term_of(shift.name).name not in omitted.displaced
    ]
    return Found(
        **vars(replace(models.judge(spec, result, shown), checked=checks is not None)),
        contextual=[_contextual(reading, name, found) for name, found in result.contextual.items() if found],
        slopes=[_slope(reading, result, name) for name in result.random.tests],
        with_slope=[shift for shift in freed if shift.verdict or (omitted and shift.name == omitted.term)],
        without_group=worth_telling(shifts(checks.without_group if checks else None)),
    )


def _contextual(reading: Reading, name: str, found: Any) -> Contextual:
    within, between = (reading.estimate(reading.result.coefficients[part]) for part in parts(name))
    directions = {within.direction, between.direction} - {None}
    # A slope that is not significant has no sign to disagree with, so long as it is the smaller.
    larger = max(within, between, key=lambda each: abs(each.of.b))
    strength = Direction.of(abs(between.of.b) - abs(within.of.b)) if directions == {larger.direction} else None
    return Contextual(
        name, reading.estimate(found, reading.model.terms[parts(name)[0]]), strength, len(directions) == 2
    )


def _slope(reading: Reading, result: Multilevel, name: str) -> Slope:
    model, term, test = reading.model, reading.model.terms[name], result.random.tests[name]
    holding = (other for other in model.model if other is not term and set(term.variables) <= set(other.variables))
    moderators = [other for other in model.variables_of(holding) if other not in term.variables]
    varies, sd, limits = reading.significant(test.p), None, []
    if len(term.coefficients) == 1 and not (varies and result.random.boundary):
        spread, c = term.scaled(result.random.sd[term.coefficients[0]]), result.coefficients[term.coefficients[0]]
        sd, ends = fixed(spread, spread_decimals(spread)), stats.norm.interval(reading.shown.style.confidence)
        if varies and not (term.contained or term.coefficients[0] in reading.withheld.coefficients):
            limits = [fixed(term.scaled(c.b) + end * spread, spread_decimals(spread)) for end in ends]
    return Slope(term, test, varies, sd, limits, moderators)
