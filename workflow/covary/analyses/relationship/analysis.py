"""Estimates one correlation, and looks behind it."""

import math
from dataclasses import replace

import numpy as np

from covary.analyses.correlation import inputs
from covary.analyses.correlation.distortion import MATERIAL, SURE, is_rating, remoteness, skewed
from covary.analyses.correlation.exhibits import singles_out
from covary.analyses.correlation.result import PEARSON_KINDS, Detectable
from covary.analyses.relationship.exhibits import drawings, tables
from covary.analyses.relationship.result import Control, Equation, Flagged, Group, Part, Relationship, Unusual
from covary.analyses.relationship.spec import RelationshipSpec
from covary.analysis_type import AnalysisType, Caution, Context, Estimated
from covary.arrays import Floats, Integers, Mask
from covary.data.table import Sample
from covary.errors import CovaryError
from covary.spec.report import CautionKind
from covary.stats import least_squares
from covary.stats.correlation.estimators import correlate, deviations, is_dichotomy, normalized, partial_pairs
from covary.stats.correlation.inference import FEWEST_CASES, Correlation, Inference, homogeneity, pattern, t_statistic
from covary.stats.correlation.shape import LARGE_GAIN, conditional_means, curvature, curvature_within, straightening
from covary.stats.descriptives import summarize_numbers
from covary.stats.diagnostics.influence import MAX_FLAGGED, linear_measures
from covary.stats.inference.contrasts import FTest
from covary.stats.inference.errors import Observations

MAX_GROUPS = 500
_WORTH_STRAIGHTENING = 0.02  # of the variance that the line leaves
_FEWEST_SCREENED = 5  # cases; among fewer, nearly every one decides the line
_LARGE_SHARE = 0.05  # of the squared residuals


def estimate(spec: RelationshipSpec, context: Context) -> Estimated[Relationship]:
    sample, n = context.sample, len(context.sample)
    x, y = _pair(spec, sample)
    inference = Inference(context.confidence, spec.alternative)
    found = inference.pearson(correlate(x, y), n)
    line, sst = _equation(x, y, found.r, context), float(y.var() * n)

    examined = sample.has_cases and not found.perfect
    curve = curvature(x, y) if examined else None
    # The share at one of two values cannot follow a line far, so its bend is no fault of the data.
    curved = curve and not is_dichotomy(y) and curve.p < SURE and curve.r2 - found.r**2 >= LARGE_GAIN
    searched = curved or (curve and curve.p < context.alpha and curve.share >= _WORTH_STRAIGHTENING)
    kind = PEARSON_KINDS[is_dichotomy(x) + is_dichotomy(y) if sample.has_cases else 0]
    screened = examined and n >= _FEWEST_SCREENED and kind != "phi"
    means = conditional_means(x, y) if sample.has_cases else []
    result = Relationship(
        **vars(found),
        kind=kind,
        t=t_statistic(found.r, n - 2),
        r2=found.r**2,
        unexplained=1 - found.r**2,
        sse=sst * (1 - found.r) * (1 + found.r),
        sst=sst,
        covariance=line.slope * line.x_sd**2,
        line=line,
        reverse_line=_equation(y, x, found.r, context),
        conditional_means=means,
        curvature=curve,
        transformation=straightening(x, y, curve, context.alpha) if curve and searched else None,
        unusual=None,
        detectable=Detectable(inference.detectable(n, context.alpha, context.power), n) if context.power else None,
        screened=screened,
        means_by_value=len(np.unique(x)) == len(means),
        has_units=inputs.has_units(sample, [x, y]),
        same_scale=found.r > 0 and _same_scale(spec, sample),
        min_cell=context.min_cell,
        withheld=sample.has_cases and singles_out([x, y], context.min_cell),
    )
    result, cautions = _unusual(spec, context, x, y, result) if screened else (result, [])
    if screened and not curved:
        summaries = {spec.x: summarize_numbers(x, quick=True), spec.y: summarize_numbers(y, quick=True)}
        result = replace(result, skewed=skewed(sample, summaries, {(spec.x, spec.y): found.r}))
    result = _corrected(spec, sample, result)
    if spec.control:
        result = _controlled(spec, context, x, y, result)
    if spec.by:
        result = _grouped(spec, context, x, y, result)
    cautions = [Caution("nonlinearity", {"curve": curve}), *cautions] if curved else cautions
    return Estimated(result, cautions, drawings(spec, context, x, y, result))


def _pair(spec: RelationshipSpec, sample: Sample) -> tuple[Floats, Floats]:
    if len(sample) < FEWEST_CASES:
        raise CovaryError(
            f'A correlation needs at least {FEWEST_CASES} cases, and that of "{spec.x}" and "{spec.y}" has '
            f'{len(sample)}. Check the missing values and any "where".'
        )
    for key, name in (("x", spec.x), ("y", spec.y)):
        inputs.refuse_constant(sample, name, key, "A correlation needs two variables that vary.")
    return inputs.scores(sample, spec.x, ("x",)), inputs.scores(sample, spec.y, ("y",))


def _equation(x: Floats, y: Floats, r: float, context: Context) -> Equation:
    ratio, df = float(y.std() / x.std()), len(x) - 2
    slope, margin = r * ratio, Inference(context.confidence).critical(df) * ratio * math.sqrt((1 - r * r) / df)
    intercept = float(y.mean() - slope * x.mean())
    zero_outside = context.sample.has_cases and not x.min() <= 0 <= x.max()
    return Equation(intercept, slope, (slope - margin, slope + margin), float(x.std(ddof=1)), zero_outside)


def _same_scale(spec: RelationshipSpec, sample: Sample) -> bool:
    """One unit, with means and spreads that are alike."""
    x, y, unit = sample.columns[spec.x], sample.columns[spec.y], sample.variables[spec.x].unit
    alike = abs(x.mean() - y.mean()) < 0.25 * x.std() and 2 / 3 < y.std() / x.std() < 3 / 2
    return bool(unit and unit == sample.variables[spec.y].unit and alike)


def _unusual(
    spec: RelationshipSpec, context: Context, x: Floats, y: Floats, found: Relationship
) -> tuple[Relationship, list[Caution]]:
    """The cases that stand apart, and what they do to the correlation."""
    n, sample, inference = len(x), context.sample, Inference(context.confidence, spec.alternative)
    measures = linear_measures(least_squares.fit(x[:, None], y), Observations(x[:, None], y))
    studentized, cooks = measures.studentized, measures.cooks
    deleted, distance = np.abs(studentized), np.nan_to_num(cooks, nan=np.inf)
    # These two tests assume normal scatter, against which every case of a rare category would count.
    beyond = [np.inf if is_dichotomy(y) else Inference(1 - p / n).critical(n - 3) for p in (context.alpha, SURE)]
    remote_p = np.ones(n) if is_dichotomy(x) or is_dichotomy(y) else remoteness(x, y)
    outlying, influential = deleted > min(beyond), distance > 1
    if not (apart := outlying | influential | (remote_p < max(context.alpha, SURE))).any():
        return found, []

    def flagged(chosen: Mask, extremity: Floats) -> list[Flagged]:
        rows = np.flatnonzero(chosen)
        rows = rows[np.argsort(-extremity[rows], kind="stable")[:MAX_FLAGGED]]
        return [Flagged(sample.case(int(i)), float(studentized[i]), float(cooks[i])) for i in rows]

    def left_out(chosen: Mask) -> Unusual:
        without = inference.pearson(correlate(x[~chosen], y[~chosen]), n - int(chosen.sum()))
        curve = curvature(x[~chosen], y[~chosen]) if without.defined else None
        return Unusual(
            n=n - without.n,
            cases=[one.case for one in flagged(chosen, distance)],
            without=without,
            pattern=pattern(found.r, without.r) if without.defined else None,
            significance_lost=found.p < context.alpha <= without.p,
            n_outlying=int(outlying.sum()),
            outlying=flagged(outlying, deleted),
            influential=flagged(distance > 1, distance),
            straight_without=without.defined and not (curve and curve.p < context.alpha),
        )

    sure = (deleted > beyond[1]) & (normalized(measures.residuals) ** 2 > _LARGE_SHARE) & (not is_rating(y))
    # A case far out along the line hardly moves it, and yet can make the correlation.
    remote = (remote_p < SURE) & ~sure & (not (is_rating(x) and is_rating(y)))
    if remote.any() and abs(correlate(x[~remote], y[~remote]) - found.r) >= MATERIAL:
        influential |= remote
    named: dict[CautionKind, list[Flagged]]
    named = {"outlier": flagged(sure, deleted), "influence": flagged(influential, distance)}
    found = replace(found, unusual=left_out(apart))
    if (told := sure | influential).any():
        kept = {level: own[~told[own]] for level, own in (_groups(sample, spec.by) if spec.by else {}).items()}
        groups = {level: _group(x[own], y[own], inference) for level, own in kept.items() if len(own)}
        found = replace(found, named=left_out(told), groups_without=groups)
    return found, [Caution(kind, {"named": cases}) for kind, cases in named.items() if cases]


def _corrected(spec: RelationshipSpec, sample: Sample, result: Relationship) -> Relationship:
    values = np.array([result.r, *(result.ci or ())])
    if known := [each for name in (spec.x, spec.y) if (each := sample.variables[name].reliability) is not None]:
        # This can pass ±1, and is undefined for a reliability that is not positive, as a scale's alpha can be.
        r, *ci = (values / math.sqrt(math.prod(known) if min(known) > 0 else math.nan)).tolist()
        result = replace(result, disattenuated_r=r, disattenuated_ci=tuple(ci) or None)
    if spec.population_sd:
        stretched = values * spec.population_sd / result.line.x_sd  # Thorndike's Case II
        r, *ci = (stretched / np.hypot(stretched, np.sqrt(1 - values**2))).tolist()
        result = replace(result, range_corrected_r=r, range_corrected_ci=tuple(ci) or None)
    return result


def _controlled(spec: RelationshipSpec, context: Context, x: Floats, y: Floats, result: Relationship) -> Relationship:
    left, k = inputs.held_constant(context.sample, spec.control, [x, y])
    partial = partial_pairs([x, y], left, k, Inference(context.confidence, spec.alternative))[0, 1]
    part = partial.r * float(left[1].std() / y.std())
    return replace(
        result,
        partial=partial,
        part=Part(part, part**2),
        controls={n: Control(_with_control(context, n, x), _with_control(context, n, y)) for n in spec.control},
        pattern=pattern(result.r, partial.r) if partial.defined else None,
        differing=inputs.differing_groups(context, spec.control, [spec.x, spec.y]),
        determined=[name for name, rest in zip((spec.x, spec.y), left, strict=True) if not rest.any()],
    )


def _with_control(context: Context, name: str, values: Floats) -> Correlation:
    """The alternative is about x and y, so a control's own correlations are tested both ways."""
    if len(context.sample.variables[name].levels) <= 2:
        return Inference(context.confidence).pearson(correlate(context.sample.numbers(name), values), len(values))
    (left,), k = inputs.held_constant(context.sample, [name], [values])
    share, df = float(left.var() / values.var()), len(values) - k - 1
    p = FTest.of((1 / share - 1) * df / k, k, df).p if share else math.nan
    return Correlation(len(values), math.sqrt(max(1 - share, 0)), p=p)


def _grouped(spec: RelationshipSpec, context: Context, x: Floats, y: Floats, result: Relationship) -> Relationship:
    rows, inference = _groups(context.sample, str(spec.by)), Inference(context.confidence, spec.alternative)
    groups = {level: _group(x[own], y[own], inference) for level, own in rows.items()}
    r = correlate(deviations(x, rows.values()), deviations(y, rows.values()))
    within, between = inference.pearson(r, len(x), controls=len(groups) - 1), None
    if len(groups) >= FEWEST_CASES:
        means = np.array([(one.x_mean, one.y_mean) for one in groups.values()]).T
        # Beside the cases' SDs, means that differ only by rounding are the same.
        alike = (means.std(axis=1) / [x.std(), y.std()]).min() <= least_squares.RANK_TOLERANCE
        between = inference.pearson(math.nan if alike else correlate(*means), len(groups))
    # Opposite signs could never both pass one one-sided test.
    two_sided = (Inference(context.confidence).p(t_statistic(c.r, c.df or 0), c.df or 0) for c in (within, result))
    return replace(
        result,
        groups=groups,
        homogeneity=homogeneity(groups.values()),
        within_r=within.r,
        between_r=between.r if between else None,
        within=within,
        between=between,
        simpson=within.r * result.r < 0 and all(p < context.alpha for p in two_sided),
        curvature_within=curvature_within(x, y, rows.values()),
    )


def _group(x: Floats, y: Floats, inference: Inference) -> Group:
    found = inference.pearson(correlate(x, y), len(x))
    slope = found.r * float(y.std() / x.std()) if found.defined else math.nan
    return Group(**vars(found), slope=slope, x_mean=float(x.mean()), y_mean=float(y.mean()))


def _groups(sample: Sample, name: str) -> dict[str, Integers]:
    variable = sample.variables[name]
    count = len(variable.levels) or len(np.unique(sample.columns[name]))
    if count < 2:
        raise CovaryError(f'"{name}" has one level in this analysis, so there are no groups. Remove "by".', key=("by",))
    # A number that most cases have to themselves is a measurement, not a grouping.
    if count > MAX_GROUPS or (not variable.categorical and count > len(sample) / 3):
        remedy = "Merge levels" if variable.categorical else f'Group by a variable with "formula: cut({name}, [...])"'
        raise CovaryError(
            f'"{name}" would make {count:,} groups of {len(sample):,} rows, which is too many. {remedy}.', key=("by",)
        )
    return inputs.rows_by_level(sample, name)


TYPE = AnalysisType(estimate, tables)
