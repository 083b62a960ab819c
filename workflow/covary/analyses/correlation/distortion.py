"""Where one remote case or a skewed variable makes Pearson's r misleading."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from covary.analyses.correlation.result import Outlier, Pair, Skewed
from covary.arrays import Floats
from covary.data.table import Case, Sample
from covary.stats.correlation.estimators import coded, correlate, is_dichotomy, normalized, rank_correlation
from covary.stats.descriptives import NumericSummary

SURE = 0.01  # the p below which a departure can raise a caution
MATERIAL = 0.1  # the change in r that is worth a remark
_STRONG_SKEW = 1.0  # and three standard errors, which a small sample seldom reaches by chance
_FEWEST_CASES = 6
_RATING_POINTS = 11
# Leaving a case out moves r by at most about twice its share of a variable's sum of squares.
_TELLING_SHARE = 0.04
_ROWS_EXAMINED = 3_000_000  # over all pairs, so that a huge matrix has only its likeliest pairs examined
_REMARKS = 2  # on outliers, and again on skew


def remoteness(x: Floats, y: Floats) -> Floats:
    """Each case's p value for its distance from the other cases, times their number (Wilks's outlier test).

    The variables must vary, and must not be perfectly correlated.
    """
    n, u, v = len(x), normalized(x), normalized(y)
    across = normalized(v - (u @ v) * u)
    p: Floats = n * np.maximum(1 - (u * u + across * across) * (n / (n - 1)), 0) ** ((n - 3) / 2)
    return p


def is_rating(values: Floats) -> bool:
    """A few evenly spaced values with no wide gap. The ends of such a scale are rare at times, but not errors."""
    gaps = np.diff(np.unique(values))
    return 0 < len(gaps) < _RATING_POINTS and bool(gaps.max() < 2.5 * gaps.min())


def distortions(
    sample: Sample, summaries: Mapping[str, NumericSummary], pairs: Sequence[Pair], alpha: float
) -> tuple[list[Outlier], list[Skewed]]:
    """Each case or variable once, with the pair that it changes most. Skew is not blamed for what one case does."""
    usable = [pair for pair in pairs if pair.defined and not pair.perfect and pair.n >= _FEWEST_CASES]
    usable.sort(key=lambda pair: -abs(pair.r))
    most = max(_ROWS_EXAMINED // max(len(sample), 1), 3)
    graded = _graded(sample, summaries)

    def share(pair: Pair) -> float:
        """The most that one case contributes to either variable's sum of squares."""
        own = [graded[name] for name in pair.names if name in graded]
        return max(((max(s.max - s.mean, s.mean - s.min) / s.sd) ** 2 / (s.n - 1) for s in own), default=0)

    exposed = sorted((pair for pair in usable if share(pair) >= _TELLING_SHARE), key=share, reverse=True)
    remote = [found for pair in exposed[:most] if (found := _outlier(sample, pair, alpha, len(usable)))]
    remote = _material({one: one.r_without - one.r for one in remote})
    changed, explained = Counter(one.case for one in remote), {one.variables for one in remote}
    outliers: dict[Case, Outlier] = {}
    for one in sorted(remote, key=lambda one: not one.sure):
        outliers.setdefault(one.case, replace(one, pairs_changed=changed[one.case]))

    suspect = {pair.names: pair.r for pair in usable if pair.names not in explained}
    return list(outliers.values())[:_REMARKS], skewed(sample, graded, suspect, most)[:_REMARKS]


def _graded(sample: Sample, summaries: Mapping[str, NumericSummary]) -> dict[str, NumericSummary]:
    """A rare category is no outlier, and ranks do nothing to its skew."""
    return {name: one for name, one in summaries.items() if one.sd > 0 and not is_dichotomy(sample.columns[name])}


def _outlier(sample: Sample, pair: Pair, alpha: float, tests: int) -> Outlier | None:
    rows = np.flatnonzero(sample.complete_rows(pair.names))
    x, y = (sample.numbers(name)[rows] for name in pair.names)
    p = remoteness(x, y) * tests
    if p[worst := int(p.argmin())] >= max(alpha, SURE):
        return None
    sure = bool(p[worst] < SURE) and not (is_rating(x) and is_rating(y))
    without = correlate(np.delete(x, worst), np.delete(y, worst))
    return Outlier(sample.case(int(rows[worst])), pair.names, pair.r, without, 1, sure)


def skewed(
    sample: Sample, summaries: Mapping[str, NumericSummary], pairs: Mapping[tuple[str, str], float], most: int = 1
) -> list[Skewed]:
    """Strongly skewed variables whose ranks give another correlation. Only the first `most` such pairs are ranked."""
    graded = _graded(sample, summaries)
    skews = {name: one.skew for name, one in graded.items() if abs(one.skew) >= max(_STRONG_SKEW, 3 * one.skew_se)}
    codes, ranked = cache(lambda name: coded(sample.numbers(name))), []
    for names in [names for names in pairs if skews.keys() & names][:most]:
        worse, other = sorted(names, key=lambda name: -abs(skews.get(name, 0)))
        ranked.append(Skewed(worse, skews[worse], other, pairs[names], rank_correlation(*map(codes, names))))
    found: dict[str, Skewed] = {}
    for one in _material({one: one.spearman - one.r for one in ranked}):
        found.setdefault(one.variable, one)
    return list(found.values())


def _material[F: (Outlier, Skewed)](changes: Mapping[F, float]) -> list[F]:
    """Largest first. The change is NaN if a variable varies through one case alone."""
    sizes = {one: float(np.nan_to_num(abs(change), nan=np.inf)) for one, change in changes.items()}
    return sorted((one for one in sizes if sizes[one] >= MATERIAL), key=sizes.__getitem__, reverse=True)
