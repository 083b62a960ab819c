"""What is worth telling of one correlation, and of what lies behind it."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from covary.analyses.correlation.distortion import MATERIAL
from covary.analyses.correlation.result import Matrix, Skewed
from covary.analyses.relationship.result import Equation, Relationship
from covary.analyses.relationship.spec import RelationshipSpec
from covary.analysis_type import Presentation
from covary.apa.numbers import decimals_for
from covary.findings.correlation import Link, link_of
from covary.findings.verdicts import Direction
from covary.stats.correlation.inference import NEAR_ZERO, Correlation, homogeneity
from covary.stats.correlation.shape import LARGE_GAIN
from covary.stats.inference.contrasts import ChiSquareTest

type Doubt = Literal["no-interval", "ruled-out", "may-remain", "reversal", "change", "remainder"]
type Extent = Literal["reversed", "possibly-all", "most", "possibly-part", "part"]

_FEW_MEANS = 6


@dataclass(frozen=True)
class Line:
    equation: Equation
    direction: Direction
    decimals: int  # a digit more than prose needs, since whoever uses the equation multiplies the slope's rounding
    level_decimals: int  # as many as the predictions need, so that an intercept of 0 but for rounding is 0.00
    step: float  # a round amount of x to quote the slope for
    rise: float  # the size of the change over that step
    rise_ci: Sequence[float]


@dataclass(frozen=True)
class Partial:
    """It is read no further than its interval allows."""

    link: Link
    change: str  # a pattern, where the data bear it out; otherwise "null", "moved", or "lost" for significance alone
    doubt: Doubt | None
    extent: Extent | None  # how much of the correlation the controls account for


@dataclass(frozen=True)
class Groups:
    within: Link | None
    stronger: bool  # that one, than the significant correlation of the same sign over all the groups
    estimated: Mapping[str, float]
    untested: Sequence[str]
    differ: bool
    dissenting: Sequence[str]  # clearly opposite in sign to the pooled correlation
    few: bool
    moved: Mapping[str, float]  # the correlations that change without the cases that were named
    retest: ChiSquareTest | None  # without those cases, if they move a correlation or the verdict
    differ_without: bool


@dataclass(frozen=True)
class Findings:
    link: Link
    retold: bool  # an earlier matrix gave it
    line: Line
    reverse_line: Line
    sloped: bool  # the slope is a fair summary
    regresses: bool  # toward the mean, on one scale
    partial: Partial | None
    groups: Groups | None
    curve: Literal["none", "slight", "unsure"] | None  # when it raised no caution; None if its test is blunted
    skewed: Sequence[Skewed]
    cause: Literal["cases", "groups", "scale", "turn"] | None  # of a curve
    bend: Direction
    swayed: bool  # unusual cases change what the correlation says
    past_one: Literal["estimate", "interval"] | None  # once it is corrected for unreliability
    restricted: bool
    checked: bool  # the report's one sentence on checks covers it; otherwise it tells of its own


def judge(spec: RelationshipSpec, result: Relationship, shown: Presentation) -> Findings:
    def judged(found: Correlation | None) -> Link | None:
        return link_of((spec.x, spec.y), found, "pearson", spec.alternative, shown) if found and found.defined else None

    link = link_of((spec.x, spec.y), result, result.kind, spec.alternative, shown)
    raised = {caution.kind for caution in shown.cautions}
    matrices = [peer.result for peer in shown.earlier if isinstance(peer.result, Matrix)]
    earlier = [pair.r for matrix in matrices if (pair := matrix.pairs.get(spec.x, {}).get(spec.y))]
    curve, unusual = result.curvature, result.named
    misleading = result.simpson or "nonlinearity" in raised
    sloped = link.significant and result.has_units and not (misleading or result.withheld)
    bent = curve and shown.style.significant(curve.p)
    alone = all(peer.spec.type in ("correlation", "descriptives") for peer in (*shown.earlier, *shown.later))
    corrected = [abs(value) > 1 for value in (result.disattenuated_r or 0, *(result.disattenuated_ci or ()))]
    # Skew is not blamed for what the named cases do.
    skewed = [one for one in result.skewed if not unusual or abs(one.spearman - unusual.without.r) >= MATERIAL]
    straight: Literal["none"] | None = None if unusual or skewed else "none"
    return Findings(
        link=link,
        retold=not shown.hypotheses and any(math.isclose(r, result.r) for r in earlier),
        line=_line(result.line),
        reverse_line=_line(result.reverse_line),
        sloped=sloped,
        regresses=sloped and result.same_scale and result.line.slope_ci[1] < 1,
        partial=_partial(result, link, partial) if (partial := judged(result.partial)) else None,
        groups=_groups(result, link, judged(result.within), shown) if result.groups else None,
        curve=straight if not (curve and bent) else "slight" if curve.r2 - result.r2 < LARGE_GAIN else "unsure",
        skewed=skewed,
        cause="cases" if unusual and unusual.straight_without else _cause(result, shown),
        bend=Direction.UP if curve and curve.opens_upward else Direction.DOWN,
        swayed=bool(unusual and (unusual.pattern != "unchanged" or unusual.significance_lost)),
        past_one="estimate" if corrected[0] else "interval" if any(corrected) else None,
        restricted=(spec.population_sd or 0) >= result.line.x_sd,
        checked=(result.screened or curve is not None) and not (skewed or (alone and (unusual or bent))),
    )


def _line(line: Equation) -> Line:
    awkward = not 0.3 <= line.x_sd < 100 or (line.x_sd >= 10 and abs(line.slope) < 0.1)
    step, direction = 10.0 ** math.floor(math.log10(line.x_sd)) if awkward else 1.0, Direction.of(line.slope)
    levels = decimals_for(max(abs(line.intercept), abs(line.slope) * line.x_sd))
    limits = sorted(limit * step * direction.value for limit in line.slope_ci)
    return Line(line, direction, decimals_for(line.slope / 10), levels, step, abs(line.slope) * step, limits)


def _partial(result: Relationship, before: Link, link: Link) -> Partial:
    partial, pattern = link.estimate, str(result.pattern)
    clear, was_there = partial.excludes_zero, result.excludes_zero or before.significant
    dropped, overturned = pattern in ("near-zero", "reduced") and was_there, pattern == "reversed" and clear
    borne_out = dropped or overturned or (pattern == "suppressed" and clear)
    change = pattern if borne_out else "moved" if link.significant else "null"
    if pattern == "unchanged" and before.significant:
        change = pattern if link.significant else "lost"
    if not partial.ci or partial.perfect:
        return Partial(link, change, None if partial.perfect else "no-interval", None)
    low, high = partial.ci
    includes_r = low <= result.r <= high
    doubts: dict[Doubt, bool] = {
        "ruled-out": pattern == "near-zero" and max(-low, high) < NEAR_ZERO,
        "may-remain": pattern == "near-zero" and not clear,
        "reversal": pattern == "reversed" and not clear,
        "change": includes_r and (clear if pattern == "suppressed" else was_there and pattern != "unchanged"),
        "remainder": pattern == "reduced" and not clear and was_there,
    }
    extents: dict[Extent, bool] = {
        "reversed": overturned and was_there,
        "possibly-all": dropped and not clear,
        "most": dropped and pattern == "near-zero",
        "possibly-part": dropped and includes_r,
        "part": dropped,
    }
    doubt = next((name for name, holds in doubts.items() if holds), None)
    return Partial(link, change, doubt, next((name for name, holds in extents.items() if holds), None))


def _groups(result: Relationship, whole: Link, within: Link | None, shown: Presentation) -> Groups:
    estimated = {level: group for level, group in result.large_groups.items() if group.defined}
    rest = {level: g.r for level, g in result.groups_without.items() if g.defined and g.n >= shown.min_cell}
    moved = {level: r for level, r in rest.items() if level in estimated and abs(r - estimated[level].r) >= MATERIAL}
    retest = homogeneity(result.groups_without.values())
    differ, differ_without = (bool(test and shown.style.significant(test.p)) for test in (result.homogeneity, retest))
    return Groups(
        within=within,
        stronger=bool(within and within.direction is whole.direction and within.significant and whole.significant)
        and abs(result.within_r or 0) - abs(result.r) >= MATERIAL,
        estimated={level: group.r for level, group in estimated.items()},
        untested=[level for level, group in (result.groups or {}).items() if not group.comparable],
        differ=differ,
        dissenting=[level for level, g in estimated.items() if g.excludes_zero and g.r * (result.within_r or 0) < 0],
        few=len(result.groups or ()) < _FEW_MEANS,
        moved=moved,
        retest=retest if result.homogeneity and (moved or differ != differ_without) else None,
        differ_without=differ_without,
    )


def _cause(result: Relationship, shown: Presentation) -> Literal["groups", "scale", "turn"] | None:
    curve, within = result.curvature, result.curvature_within
    # Want of significance is not enough: most of the curve must be gone.
    if curve and within and not shown.style.significant(within.p) and within.f < curve.f / 4:
        return "groups"
    return "scale" if result.transformation else "turn" if curve and curve.turn is not None else None
