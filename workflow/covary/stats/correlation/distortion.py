"""Where one remote case or a skewed variable makes Pearson's r misleading."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import TypeVar

import numpy as np

from covary.arrays import Floats
from covary.stats.correlation.pearson import Pairs, correlate, is_constant, is_dichotomy, normalized, present
from covary.stats.correlation.ranks import Codes, coded, rank_correlation

MATERIAL = 0.1  # the change in r that is worth a remark
STRONG_SKEW = 1.0  # and three standard errors, which a small sample seldom reaches by chance
_FEWEST_CASES = 6
# Leaving a case out moves r by at most about twice its share of a variable's sum of squares.
_TELLING_SHARE = 0.04
_ROWS_EXAMINED = 3_000_000  # over all pairs, so that a huge matrix has only its likeliest pairs examined


@dataclass(frozen=True)
class Outlier:
    pair: tuple[int, int]
    row: int
    r_without: float


@dataclass(frozen=True)
class Skew:
    pair: tuple[int, int]
    column: int
    skew: float
    spearman: float


F = TypeVar("F", Outlier, Skew)


def remoteness(x: Floats, y: Floats) -> Floats:
    """Each case's p value for its distance from the other cases, times their number (Wilks's outlier test).

    The variables must vary, and must not be perfectly correlated.
    """
    n, u, v = len(x), normalized(x), normalized(y)
    across = normalized(v - (u @ v) * u)
    p: Floats = n * np.maximum(1 - (u * u + across * across) * (n / (n - 1)), 0) ** ((n - 3) / 2)
    return p


def distortions(columns: Sequence[Floats], pairs: Pairs, alpha: float) -> tuple[list[Outlier], list[Skew]]:
    """Each list starts with the largest change in r. Skew is not blamed where one case accounts for the change."""
    shapes = [_shape(column) for column in columns]
    usable = [pair for pair, found in pairs.items() if found.defined and not found.perfect and found.n >= _FEWEST_CASES]
    usable.sort(key=lambda pair: -abs(pairs[pair].r))
    most = max(_ROWS_EXAMINED // max(len(columns[0]), 1), 3)

    shares = {(i, j): max(shapes[i].largest_share, shapes[j].largest_share) for i, j in usable}
    exposed = sorted((pair for pair in usable if shares[pair] >= _TELLING_SHARE), key=lambda pair: -shares[pair])
    outliers = [found for pair in exposed[:most] if (found := _outlier(columns, pair, alpha / len(usable)))]
    outliers = _material(outliers, pairs, lambda found: found.r_without)

    explained = {found.pair for found in outliers}
    skewed = [pair for pair in usable if pair not in explained and any(shapes[i].skewed for i in pair)]
    skews = _material(_skews(columns, shapes, skewed[:most]), pairs, lambda found: found.spearman)
    return outliers, skews


@dataclass(frozen=True)
class _Shape:
    skew: float = 0
    skewed: bool = False
    largest_share: float = 0


def _shape(column: Floats) -> _Shape:
    values = present(column)
    if (n := len(values)) < _FEWEST_CASES or is_constant(values) or is_dichotomy(values):
        return _Shape()
    deviations = normalized(values)
    squares = deviations * deviations
    skew = float(squares @ deviations) * n * math.sqrt(n - 1) / (n - 2)
    return _Shape(skew, abs(skew) >= max(STRONG_SKEW, 3 * math.sqrt(6 / n)), float(squares.max()))


def _outlier(columns: Sequence[Floats], pair: tuple[int, int], alpha: float) -> Outlier | None:
    rows = np.flatnonzero(~(np.isnan(columns[pair[0]]) | np.isnan(columns[pair[1]])))
    x, y = (columns[i][rows] for i in pair)
    p = remoteness(x, y)
    if p[worst := int(p.argmin())] >= alpha:
        return None
    return Outlier(pair, int(rows[worst]), correlate(np.delete(x, worst), np.delete(y, worst)))


def _skews(columns: Sequence[Floats], shapes: Sequence[_Shape], pairs: Iterable[tuple[int, int]]) -> list[Skew]:
    @cache
    def codes(i: int) -> Codes:
        return coded(columns[i])

    worse = {pair: max(pair, key=lambda i: abs(shapes[i].skew)) for pair in pairs}
    return [Skew(pair, i, shapes[i].skew, rank_correlation(*map(codes, pair))) for pair, i in worse.items()]


def _material(found: list[F], pairs: Pairs, other_r: Callable[[F], float]) -> list[F]:
    def change(one: F) -> float:
        return abs(other_r(one) - pairs[one.pair].r)

    return sorted((one for one in found if change(one) >= MATERIAL), key=change, reverse=True)
