"""Summaries of one variable, and of the items of a scale."""

import math
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from statsmodels.multivariate.factor import Factor

from covary.arrays import Floats

_LEAST_UNIQUENESS = 0.005


@dataclass(frozen=True)
class NumericSummary:
    """Skew and excess kurtosis are the sample-corrected G1 and G2. What too few values leave undefined is NaN."""

    n: int
    missing: int
    mean: float = math.nan
    sd: float = math.nan
    median: float = math.nan
    min: float = math.nan
    max: float = math.nan
    skew: float = math.nan
    skew_se: float = math.nan
    kurtosis: float = math.nan
    kurtosis_se: float = math.nan


@dataclass(frozen=True)
class CategorySummary:
    n: int
    missing: int
    counts: Mapping[str, int]

    @property
    def shares(self) -> dict[str, float]:
        """Of the cases that have a value."""
        return {level: count / self.n if self.n else math.nan for level, count in self.counts.items()}


@dataclass(frozen=True)
class Item:
    r: float  # with the sum of the other items
    alpha: float  # of the other items


def summarize_categories(codes: Floats, levels: Sequence[str]) -> CategorySummary:
    present = codes[~np.isnan(codes)].astype(np.intp)
    counts = np.bincount(present, minlength=len(levels)).tolist()
    return CategorySummary(len(present), len(codes) - len(present), dict(zip(levels, counts, strict=True)))


def summarize_numbers(column: Floats, quick: bool = False) -> NumericSummary:
    """`quick` leaves out the median, which takes most of the time."""
    values = column[~np.isnan(column)]
    n, missing = len(values), len(column) - len(values)
    low, high = (float(values.min()), float(values.max())) if n else (math.nan, math.nan)
    if not low < high:
        return NumericSummary(n, missing, low, 0.0 if n > 1 else math.nan, low, low, high)
    scaled = (values - low) / (high - low)  # so that no power overflows, or is taken for rounding error
    mean, sd = float(values.mean()), float(scaled.std(ddof=1))
    skew, kurtosis = pd.Series(scaled, copy=False).agg(["skew", "kurt"]).tolist()
    median = math.nan if quick else float(np.median(values))
    skew_se = math.sqrt(6 * n * (n - 1) / ((n - 2) * (n + 1) * (n + 3))) if n > 2 else math.nan
    kurtosis_se = 2 * skew_se * math.sqrt((n * n - 1) / ((n - 3) * (n + 5))) if n > 3 else math.nan
    return NumericSummary(n, missing, mean, sd * (high - low), median, low, high, skew, skew_se, kurtosis, kurtosis_se)


def omega(covariance: Floats) -> float | None:
    """From one factor, by maximum likelihood. None if that is not identified, or leaves an item no error."""
    sds = np.sqrt(covariance.diagonal())
    if len(sds) < 3 or not sds.all():
        return None
    correlations = covariance / np.outer(sds, sds)
    sizes, axes = np.linalg.eigh(correlations)
    if sizes[0] < 1e-8:
        return None
    start = 0.9 * axes[:, -1:] * math.sqrt(sizes[-1])
    with warnings.catch_warnings(action="ignore"):  # the gradient is checked instead
        fit = Factor(corr=correlations, method="ml", nobs=len(sds) + 1).fit(start=(start, 1 - start[:, 0] ** 2))
    if not (np.abs(fit.mle_retvals.jac).max() < 1e-5 and fit.uniqueness.min() > _LEAST_UNIQUENESS):
        return None
    common = float(np.real(fit.loadings[:, 0]) @ sds) ** 2
    return common / (common + float(fit.uniqueness @ sds**2))


def item_analysis(covariance: Floats) -> list[Item]:
    k, variances, with_total = len(covariance), covariance.diagonal(), covariance.sum(axis=0)
    rest = covariance.sum() - 2 * with_total + variances  # the variance of the sum of the other items
    rest[rest <= 1e-12 * variances.sum()] = np.nan
    r = (with_total - variances) / np.sqrt(np.where(variances, variances, np.nan) * rest)
    alphas = (1 - (variances.sum() - variances) / rest) * ((k - 1) / (k - 2) if k > 2 else np.nan)
    return list(map(Item, r.tolist(), alphas.tolist(), strict=True))
