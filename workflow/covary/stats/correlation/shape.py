"""The form of a relation: the mean of y along x, a test for a curve, and what would straighten one."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import product
from typing import Literal, TypeAlias

import numpy as np

from covary.arrays import Floats
from covary.stats.correlation.pearson import correlate, is_dichotomy, normalized
from covary.stats.inference.contrasts import FTest
from covary.stats.least_squares import DependentColumnsError, decompose

Scale: TypeAlias = Literal["raw", "log", "log-plus-one", "root", "square", "reciprocal"]

_DISTINCT = 15  # values of x that each get a mean of their own
_SLICES = 10
_CASES_PER_MEAN = 5
_SLIGHT = 0.02  # of the variance that the line leaves
_STRAIGHTENED = 0.25  # of the curve's share of that variance, which may remain
_RIVALS = 1.25  # times the variance that the parabola leaves
_SEARCHED_ROWS = 20_000
_SIMPLER = 0.01  # the r² that a transformation of both variables must add to earn its place


@dataclass(frozen=True)
class Mean:
    n: int
    x: float
    y: float


@dataclass(frozen=True)
class Curvature(FTest):
    r2: float  # with x² added
    share: float  # of the variance that the line leaves
    turn: float | None  # where the parabola turns, if that is among the central 80% of cases
    opens_upward: bool

    @property
    def slight(self) -> bool:
        return self.share < _SLIGHT


@dataclass(frozen=True)
class Transformation:
    x: Scale
    y: Scale
    r: float


def conditional_means(x: Floats, y: Floats) -> list[Mean]:
    """At each value of x if there are few, and otherwise in slices that hold about as many cases each."""
    edges = np.unique(x)[:-1]
    if len(edges) >= max(min(_DISTINCT, len(x) // _CASES_PER_MEAN), 2):
        if (slices := min(_SLICES, len(x) // (2 * _CASES_PER_MEAN))) < 3:
            return []
        edges = np.quantile(x, np.arange(1, slices) / slices, method="inverted_cdf")
    places = np.searchsorted(edges, x)
    totals = zip(np.bincount(places), np.bincount(places, x), np.bincount(places, y), strict=True)
    return [Mean(int(n), float(x_sum / n), float(y_sum / n)) for n, x_sum, y_sum in totals if n]


def curvature(x: Floats, y: Floats) -> Curvature | None:
    """The test of adding x². There is none when x has two values, the line is exact or no df would be left."""
    u = normalized(x)
    both = decompose(np.array([u, u * u]).T, y)
    try:
        line, curve = both.fit([0]), both.fit()
    except DependentColumnsError:
        return None
    if line.perfect or curve.df_residual < 1:
        return None
    gain = max(line.ss_residual - curve.ss_residual, 0)
    test = FTest.of(np.inf if curve.perfect else gain / curve.sigma**2, 1, curve.df_residual)
    slope, bend = curve.slopes
    turn = float(x.mean() - slope / (2 * bend) * x.std() * len(x) ** 0.5) if bend else np.nan
    low, high = np.quantile(x, [0.1, 0.9])
    inside = turn if low < turn < high else None
    return Curvature(test.f, test.df, test.p, curve.r2, gain / line.ss_residual, inside, bool(bend > 0))


def straightening(x: Floats, y: Floats, curve: Curvature, alpha: float) -> Transformation | None:
    """The common transformation that removes the curve and leaves the closest line, if there is one."""
    ladders = dict(_ladder(x)), dict(_ladder(y))
    # An evenly spread part of a large sample is enough to choose by.
    rows = slice(None, None, len(x) // _SEARCHED_ROWS + 1)
    # A straightened line must win at least half of what the parabola gains, and nearly all of it if that turns.
    best, to_beat = None, (correlate(x, y) ** 2 + curve.r2) / 2
    if curve.turn is not None:
        to_beat = max(to_beat, 1 - _RIVALS * (1 - curve.r2))
    for x_scale, y_scale in product(*ladders):
        both = "raw" not in (x_scale, y_scale)
        if x_scale == y_scale == "raw" or (both and not (x_scale.startswith("log") and y_scale.startswith("log"))):
            continue
        u, v = ladders[0][x_scale](x[rows]), ladders[1][y_scale](y[rows])
        if not (score := correlate(u, v) ** 2 - _SIMPLER * both) > to_beat:
            continue
        left = curvature(u, v)
        if not left or (left.p >= alpha and left.share < curve.share / 2) or left.share < _STRAIGHTENED * curve.share:
            best, to_beat = (x_scale, y_scale), score
    if best is None:
        return None
    return Transformation(*best, correlate(ladders[0][best[0]](x), ladders[1][best[1]](y)))


def _ladder(values: Floats) -> Iterator[tuple[Scale, Callable[[Floats], Floats]]]:
    """The transformations that these values allow. Each keeps their order, and so the sign of r."""
    yield "raw", lambda v: v
    if (low := values.min()) < 0 or is_dichotomy(values):
        return
    yield ("log", np.log) if low else ("log-plus-one", np.log1p)
    yield "root", np.sqrt
    yield "square", np.square
    if low:
        yield "reciprocal", lambda v: -1 / v
