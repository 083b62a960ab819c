"""A correlation with its test and interval, and the adjustment of a family of them."""

import math
from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np

from covary.arrays import Floats
from covary.stats.distributions import normal_critical, t_cdf

Alternative: TypeAlias = Literal["two-sided", "greater", "less"]
Adjustment: TypeAlias = Literal["none", "holm", "bonferroni", "fdr"]
# Why an estimate or its interval is absent, or is not the usual one.
Note: TypeAlias = Literal["too-few-cases", "constant", "determined", "no-interval", "empty-cell", "boundary"]
Interval: TypeAlias = tuple[float, float]

FEWEST_CASES = 3  # any two points lie on a line


@dataclass(frozen=True)
class Correlation:
    n: int
    r: float = math.nan
    df: int | None = None
    p: float = math.nan
    ci: Interval | None = None
    note: Note | None = None

    @property
    def defined(self) -> bool:
        return not math.isnan(self.r)

    @property
    def perfect(self) -> bool:
        return abs(self.r) == 1

    @property
    def excludes_zero(self) -> bool:
        return self.ci is not None and not self.ci[0] <= 0 <= self.ci[1]


@dataclass(frozen=True)
class Inference:
    """How correlations are tested. Intervals are two-sided whatever the alternative."""

    confidence: float
    alternative: Alternative = "two-sided"

    def p(self, statistic: float, df: float = math.inf) -> float:
        if self.alternative == "two-sided":
            return 2 * t_cdf(-abs(statistic), df)
        return t_cdf(-statistic if self.alternative == "greater" else statistic, df)

    def fisher_interval(self, r: float, se: float) -> Interval:
        """`se` is that of Fisher's z."""
        if abs(r) == 1:
            return r, r
        z, margin = math.atanh(r), normal_critical(self.confidence) * se
        return math.tanh(z - margin), math.tanh(z + margin)

    def pearson(self, r: float, n: int, controls: int = 0, of_ranks: bool = False) -> Correlation:
        """`controls` counts the columns that were partialled out. An `r` of NaN means that a variable is constant."""
        if n - controls < FEWEST_CASES:
            return Correlation(n, note="too-few-cases")
        if math.isnan(r):
            return Correlation(n, note="constant")
        df = n - 2 - controls
        p = self.p(t_statistic(r, df), df)
        if df == 1:
            return Correlation(n, r, df, p, note="no-interval")
        variance = (1 + r**2 / 2 if of_ranks else 1) / (df - 1)
        return Correlation(n, r, df, p, self.fisher_interval(r, math.sqrt(variance)))


def t_statistic(r: float, df: int) -> float:
    return math.copysign(math.inf, r) if abs(r) == 1 else r * math.sqrt(df / ((1 - r) * (1 + r)))


def adjusted(p: Floats, method: Adjustment) -> Floats:
    """A p of NaN stays so, and is no member of the family."""
    size = int(np.count_nonzero(~np.isnan(p)))
    order = np.argsort(p)[:size]
    ascending, ranks = p[order], np.arange(1, size + 1)
    if method == "bonferroni":
        ascending = ascending * size
    elif method == "holm":
        ascending = np.maximum.accumulate(ascending * ranks[::-1])
    elif method == "fdr":
        ascending = np.minimum.accumulate((ascending * size / ranks)[::-1])[::-1]
    result = p.copy()
    result[order] = np.minimum(ascending, 1)
    return result
