"""The Shapiro-Wilk test, by Royston's (1995) approximations, and the points of a Q-Q plot."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.polynomial.polynomial import polyval
from scipy import special

from covary.arrays import Floats
from covary.stats.distributions import normal_cdf

MAX_CASES = 5000
_QQ_POINTS = 400
# Polynomials in 1/√n that correct the weights of the largest and the next largest value.
_END_CORRECTIONS = (
    (0, 0.221157, -0.147981, -2.071190, 4.434685, -2.706056),
    (0, 0.042981, -0.293762, -1.752461, 5.682633, -3.582633),
)


@dataclass(frozen=True)
class Shapiro:
    w: float
    p: float


def shapiro_wilk(values: Floats) -> Shapiro | None:
    n = len(values)
    if not 3 <= n <= MAX_CASES or not np.ptp(values):
        return None
    ordered = np.sort(values - values.mean())
    w = min(float((_weights(n) @ ordered) ** 2 / (ordered @ ordered)), 1.0)
    return Shapiro(w, _p(w, n))


def _weights(n: int) -> Floats:
    scores: Floats = special.ndtri((np.arange(1, n + 1) - 0.375) / (n + 0.25))
    scores /= np.linalg.norm(scores)
    if n > 3:
        ends = 1 if n <= 5 else 2
        outer = scores[::-1][:ends] + [polyval(n**-0.5, terms) for terms in _END_CORRECTIONS[:ends]]
        scores *= math.sqrt(1 - 2 * outer @ outer) / np.linalg.norm(scores[ends:-ends])
        scores[:ends], scores[-ends:] = -outer, outer[::-1]
    return scores


def _p(w: float, n: int) -> float:
    if w == 1:
        return 1.0
    if n == 3:
        return max(6 / math.pi * (math.asin(math.sqrt(w)) - math.pi / 3), 0.0)
    statistic = math.log(1 - w)
    if n <= 11:
        statistic = -math.log(max(0.459 * n - 2.273 - statistic, 1e-300))
        mean = polyval(n, (0.5440, -0.39978, 0.025054, -0.0006714))
        log_sd = polyval(n, (1.3822, -0.77857, 0.062767, -0.0020322))
    else:
        mean = polyval(math.log(n), (-1.5861, -0.31082, -0.083751, 0.0038915))
        log_sd = polyval(math.log(n), (-0.4803, -0.082676, 0.0030302))
    return normal_cdf(float(mean - statistic) / math.exp(log_sd))


@dataclass(frozen=True)
class Quantiles:
    expected: Floats
    observed: Floats
    low: Floats
    high: Floats


def t_quantiles(values: Floats, df: float, confidence: float) -> Quantiles:
    """With a pointwise envelope. A large sample is thinned in its middle, where the points would overlap."""
    ordered = np.sort(values[np.isfinite(values)])
    n = len(ordered)
    ranks = np.arange(1, n + 1)
    if n > _QQ_POINTS:
        spaced = special.ndtr(np.linspace(-1, 1, _QQ_POINTS) * -special.ndtri(0.5 / n))
        ranks = np.unique((spaced * n + 0.5).round().astype(np.intp).clip(1, n))
    tail = (1 - confidence) / 2
    low, high = (special.stdtrit(df, special.betaincinv(ranks, n + 1 - ranks, share)) for share in (tail, 1 - tail))
    return Quantiles(special.stdtrit(df, (ranks - 0.5) / n), ordered[ranks - 1], low, high)
