"""What is worth telling of a linear model, beyond what is of any model."""

import math
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from covary.analyses.regression.result import Regression
from covary.analyses.regression.spec import RegressionSpec
from covary.analysis_type import Presentation
from covary.apa.numbers import MAX_DECIMALS, MINUS, decimals_by, estimate, fixed, plain
from covary.findings import models
from covary.findings.models.estimates import Estimate, Reading
from covary.models.cells import printed
from covary.models.outline import Predictor
from covary.stats.design.matrix import INTERCEPT

_MAX_EQUATION, _MAX_TOLD = 12, 3
_SOME_CORRELATION, _CLEAR_Z = 0.1, 2


@dataclass(frozen=True)
class Groups:
    differ: bool
    differing: Sequence[tuple[Predictor, Sequence[tuple[str, Estimate]]]]  # with its lowest and highest slope
    alike: Sequence[Predictor]


@dataclass(frozen=True)
class Found(models.Found):
    ss_residual: float
    doubtful: bool  # a predictor is significant, and the model is not
    confounded: Sequence[tuple[Predictor, bool]]  # unlike their own correlation: reversed, or else gone
    mostly_shared: bool
    unusable: Sequence[Predictor]
    groups: Groups | None
    corrected: Sequence[tuple[Estimate, str, Sequence[str]]]  # the ordinary slope, the corrected one and its limits
    equation: Sequence[tuple[str, str, Sequence[tuple[str, str | None, str | None, int]]]]
    standardized: Sequence[tuple[str, str, str]]

    def eta2(self, test: Any) -> float:
        return float(test.ss / (test.ss + self.ss_residual))


def judge(spec: RegressionSpec, result: Regression, shown: Presentation) -> Found:
    reading, model = Reading(spec, result, shown), result.outline
    found = models.judge(spec, result, shown, _design(spec, result))
    told = [effect.term for sentence in found.effects.sentences for effect in sentence if effect.significant]
    plain_model = len(result.terms) == len(model.model) > 1 and found.fits
    return Found(
        **vars(found),
        ss_residual=result.fit.ss_residual,
        doubtful=bool(told) and not (found.fits or found.design) and len(model.model) > 1 and result.fit.p >= 0,
        confounded=_confounded(found, result),
        mostly_shared=plain_model and sum(test.r2 for test in result.terms.values()) < result.fit.r2 / 2,
        unusable=model.named(name for name, left in result.left_out.items() if left.note == "not-estimable"),
        groups=_groups(reading, result),
        corrected=_corrected(reading, result),
        equation=_equation(result) if result.fit.slopes <= _MAX_EQUATION and not found.withheld else [],
        standardized=_standardized(result) if result.fit.slopes <= _MAX_EQUATION and not found.withheld else [],
    )


def _confounded(found: models.Found, result: Regression) -> list[tuple[Predictor, bool]]:
    """A null slope is set beside its correlation only where a hypothesis is about it."""
    told = []
    for effect in (each for sentence in found.effects.sentences for each in sentence if each.term.kind == "numeric"):
        c, free = result.coefficients[effect.term.name], not (effect.given or found.alone)
        clear = abs(c.zero_order) > max(_SOME_CORRELATION, _CLEAR_Z / result.n**0.5)
        is_reversed, is_gone = effect.significant and c.b * c.zero_order < 0, effect.path and not effect.significant
        if free and clear and found.adjusted and (is_reversed or is_gone):
            told.append((effect.term, is_reversed))
    return told[:_MAX_TOLD]


def _design(spec: RegressionSpec, result: Regression) -> models.Design | None:
    model = result.outline
    names = model.variables_of(model.focal)
    if result.event or spec.blocks or spec.select or not all(model.codings[name].variable.levels for name in names):
        return None
    if names[1:]:
        return "factorial" if result.anova else None
    return "two-groups" if len(model.focal[0].levels) == 1 else "one-way"


def _groups(reading: Reading, result: Regression) -> Groups | None:
    if not (result.groups and result.chow and result.differences):
        return None
    groups = {level: group for level, group in result.groups.items() if group.n >= reading.shown.min_cell}
    tested = [term for term in result.outline.model if not math.isnan(result.differences[term.name].p)]
    differing = []
    for term in (term for term in tested if reading.significant(result.differences[term.name].p)):
        slopes = [(level, reading.estimate(g.coefficients[term.coefficients[0]], term)) for level, g in groups.items()]
        slopes.sort(key=lambda pair: pair[1].of.b)
        comparable = len(term.levels) == 1 and groups == result.groups and not reading.withheld
        differing.append((term, [slopes[0], slopes[-1]] if comparable else []))
    alike = [term for term in tested if term not in (each for each, _ in differing)]
    return Groups(reading.significant(result.chow.p), differing, alike)


def _corrected(reading: Reading, result: Regression) -> list[tuple[Estimate, str, list[str]]]:
    slopes, found = result.corrected.coefficients if result.corrected else {}, []
    names = sorted((name for name in slopes if name in result.outline.terms), key=lambda n: slopes[n].reliability == 1)
    for name in [name for name in names if name not in reading.withheld.coefficients][:_MAX_TOLD]:
        ordinary, term, slope = result.coefficients[name], result.outline.terms[name], slopes[name]
        decimals = decimals_by(term.scaled(ordinary.b), term.scaled(ordinary.se))
        b, *limits = printed(replace(ordinary, b=slope.b, ci=slope.ci or ordinary.ci), term.step, None, decimals)
        found.append((reading.estimate(ordinary, term), b, limits if slope.ci else []))
    return found


def _signed(value: float, decimals: int) -> tuple[str, str]:
    return MINUS if value < 0 else "+", fixed(abs(value), decimals)


def _isolated(text: str) -> str:
    """A left-to-right mark keeps the numbers that follow a right-to-left label from joining it."""
    return text + "\u200e" * any(unicodedata.bidirectional(char) in ("R", "AL") for char in text)


def _equation(result: Regression) -> list[tuple[str, str, Sequence[tuple[str, str | None, str | None, int]]]]:
    """Each coefficient has enough decimals that predictions from them are right to a small part of their error."""
    codings, parts = result.outline.codings, []
    for name, factors in {INTERCEPT: (), **result.outline.factors}.items():
        c, reach = (
            result.coefficients[name],
            math.prod(codings[f.variable].reach ** f.power for f in factors if not f.level),
        )
        if result.fit.perfect:
            decimals = len(plain(c.b).partition(".")[2])
        else:
            decimals = max(math.ceil(math.log10(50 * reach / result.fit.see)), decimals_by(c.b, c.se))
        written: list[tuple[str, str | None, str | None, int]] = []
        for factor in factors:
            own = codings[factor.variable]
            center = (
                f"{MINUS if own.centre > 0 else '+'}\u00a0{estimate(abs(own.centre), own.sd)}" if own.centre else None
            )
            written.append((_isolated(own.variable.label), _isolated(factor.level or ""), center, factor.power))
        parts.append((*_signed(c.b, min(decimals, MAX_DECIMALS)), written))
    return list(parts)


def _standardized(result: Regression) -> list[tuple[str, str, str]]:
    terms = result.outline.model
    if result.event or any(term.kind not in ("numeric", "zero_one") for term in terms):
        return []
    return [(*_signed(result.coefficients[term.name].beta, 2), _isolated(term.label)) for term in terms]
