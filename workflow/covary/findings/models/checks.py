"""What the checks of a model showed, and whether its conclusions stood when it was estimated another way."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from covary.analysis_type import Hypothesis
from covary.findings.models.estimates import Reading, Shift
from covary.findings.verdicts import Direction
from covary.models.collinearity import MODERATE_VIF
from covary.models.curvature import SURE
from covary.models.outline import Predictor

_LARGE_RESIDUAL, _MAX_NAMED = 2, 3
_CHECKS = {"reset": "nonlinearity", "linearity": "nonlinearity", "shapiro": "non-normality", "outlier": "outlier"}
_CHECKS |= {"breusch_pagan": "heteroscedasticity", "unequal_variance": "heteroscedasticity", "zeros": "zeros"}
_CHECKS |= {"brant": "non-proportional", "hosmer_lemeshow": "poor-fit"}


@dataclass(frozen=True)
class Robust:
    """The model with HC3 errors."""

    ratios: tuple[float, float]  # to the classical errors, the least and the greatest
    changed: Sequence[Shift]
    changed_terms: Sequence[tuple[Predictor, Any, bool]]  # with the new test, and whether that is significant
    hypotheses: Sequence[Hypothesis]  # that rest on those

    @property
    def matters(self) -> bool:
        return bool(self.changed or self.changed_terms)


@dataclass(frozen=True)
class Checks:
    reasons: Mapping[tuple[bool, Direction | None], Sequence[object]]  # cases, by high leverage and side of a far miss
    influential: int  # the cases that the model was refitted without, because its estimates depend on them
    without_influential: Sequence[Shift]
    without_outlier: Sequence[Shift] | None
    trimmed: Sequence[Shift] | None  # those that move or lose significance without the flagged cases
    robust: Robust | None
    significant: Sequence[str]  # the checks, by the caution that each can raise
    low_collinearity: bool
    opposed: Sequence[tuple[str, str, float]]  # nearly collinear predictors whose slopes offset each other, with r


def worth_telling(shifts: Sequence[Shift]) -> list[Shift]:
    """Those that changed, any change of verdict first and then the largest; or a lone one, to show that it did not."""
    notable = sorted(
        (shift for shift in shifts if shift.notable), key=lambda shift: (not shift.verdict, -shift.distance)
    )
    return notable or list(shifts if len(shifts) == 1 else ())


def checks(reading: Reading) -> Checks:
    result, influence = reading.result, reading.result.influence
    trimmed, robust = (
        (result.sensitivity.without_flagged, result.sensitivity.hc3) if result.sensitivity else (None, None)
    )

    def shifts(refit: Mapping[str, Any] | None) -> list[Shift]:
        return reading.shifts(result.coefficients, refit or {}, reading.model.focal_slopes)

    without_outlier = getattr(getattr(getattr(result, "diagnostics", None), "outlier", None), "without", None)
    joint, dominant = (influence.joint, influence.without_dominant) if influence else (None, None)
    swaying = (
        joint.cases if joint else [c for c in influence.cases.values() if c.cooks > 1] if influence and dominant else []
    )
    # Trimming flatters a model, so significance that is gained by it is never told.
    moved = [
        replace(s, move=Direction.of(s.after.of.b - s.before.of.b), verdict="lost" if s.verdict == "lost" else None)
        for s in shifts(trimmed.coefficients if trimmed else None)
        if s.far or s.verdict == "lost"
    ]
    return Checks(
        reasons=_reasons(reading),
        influential=len(swaying),
        without_influential=worth_telling(shifts(joint.coefficients if joint else dominant)),
        without_outlier=worth_telling(shifts(without_outlier)) if without_outlier else None,
        trimmed=moved if trimmed and not reading.ratio else None,
        robust=_robust(reading, robust, shifts(robust.coefficients)) if robust else None,
        significant=[kind for kind, p in _p_values(reading).items() if reading.significant(p)],
        low_collinearity=result.overlap.worst.per_df < MODERATE_VIF,
        opposed=[pair for pair in result.overlap.close if _opposed(reading, *pair)][:_MAX_NAMED],
    )


def _parts(reading: Reading) -> dict[str, Any]:
    return vars(reading.result) | vars(getattr(reading.result, "diagnostics", None) or reading.result)


def _p_values(reading: Reading) -> dict[str, float]:
    """Of each check, by the caution that it can raise."""
    tests = [(kind, test) for name, kind in _CHECKS.items() if (test := _parts(reading).get(name))]
    return {kind: test.p_bonferroni if kind == "outlier" else test.p for kind, test in tests}


def unheeded(reading: Reading) -> dict[str, float]:
    raised = {caution.kind for caution in reading.shown.cautions}
    return {kind: p for kind, p in _p_values(reading).items() if kind not in raised}


def minor(reading: Reading) -> dict[str, Predictor | None]:
    parts, sure = _parts(reading), [kind for kind, p in unheeded(reading).items() if p < SURE]
    squares = parts.get("curvature") or getattr(parts.get("linearity"), "predictors", {})
    curved = min((name for name in squares if squares[name].p < SURE), key=lambda name: squares[name].p, default="")
    kinds = ["outliers" if kind == "outlier" and parts["outlier"].others else kind for kind in sure]
    return {kind: reading.model.terms.get(curved) if kind == "nonlinearity" else None for kind in kinds}


def _opposed(reading: Reading, first: str, second: str, r: float) -> bool:
    """Whether two slopes of interest offset each other, at least one is significant, and no caution names both."""
    named = {name for c in reading.shown.cautions if c.kind == "collinearity" for name in c.facts["names"]}
    told = {term.name: term.coefficients[0] for term in reading.model.plain if not term.control}
    told = {term: name for term, name in told.items() if name not in reading.withheld.coefficients}
    slopes = [reading.result.coefficients.get(told.get(term, "")) for term in (first, second)]
    if not (slopes[0] and slopes[1]) or {first, second} <= named:
        return False
    return bool(slopes[0].b * slopes[1].b * r < 0 and reading.significant(min(slopes[0].p, slopes[1].p)))


def _reasons(reading: Reading) -> dict[tuple[bool, Direction | None], list[object]]:
    """Why the first few cases are influential, by the lines that the figure draws."""
    result, found = reading.result, dict[tuple[bool, Direction | None], list[object]]()
    high = 2 * (len(reading.model.factors) + 1) / result.n
    for each in list(result.influence.cases.values() if result.influence else ())[:_MAX_NAMED]:
        side = Direction.of(each.residual) if abs(each.studentized) > _LARGE_RESIDUAL else None
        found.setdefault((each.leverage > high, side), []).append(each.case)
    return found


def _robust(reading: Reading, refit: Any, shifts: Sequence[Shift]) -> Robust | None:
    model, ratios = reading.model, [shift.after.of.se / shift.before.of.se for shift in shifts]
    terms = [(model.terms[name], refit.terms[name]) for name in refit.changed_terms if not model.terms[name].control]
    changed = [(term, test, reading.significant(test.p)) for term, test in terms]
    # Where a term has several coefficients, or is part of a product, the text rests on other tests.
    told = [term.coefficients[0] for term in model.focal if not (term.contained or term.coefficients[1:])]
    flipped = [s for s in shifts if s.verdict and (s.name in told or reading.claimed(("coefficients", s.name)))]
    names = {shift.name for shift in flipped} | {term.name for term, _ in terms}
    hypotheses = [each for each in reading.shown.hypotheses if each.path in reading.claims and each.path[-1] in names]
    return Robust((min(ratios), max(ratios)), flipped, changed, hypotheses) if ratios else None
