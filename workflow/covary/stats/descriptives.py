"""Summaries of one variable."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from covary.arrays import Floats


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


def summarize_categories(codes: Floats, levels: Sequence[str]) -> CategorySummary:
    present = codes[~np.isnan(codes)].astype(np.intp)
    counts = np.bincount(present, minlength=len(levels)).tolist()
    return CategorySummary(len(present), len(codes) - len(present), dict(zip(levels, counts, strict=True)))


def summarize_numbers(column: Floats) -> NumericSummary:
    values = column[~np.isnan(column)]
    n, missing = len(values), len(column) - len(values)
    if not n:
        return NumericSummary(n, missing)
    low, high = float(values.min()), float(values.max())
    if low == high:
        return NumericSummary(n, missing, low, 0.0 if n > 1 else math.nan, low, low, high)
    mean = float(values.mean())
    scaled = (values - mean) / (high - low)  # so that no power overflows
    scaled -= scaled.mean()
    squares = scaled * scaled
    m2, m3, m4 = float(squares.mean()), float(squares @ scaled) / n, float(squares @ squares) / n
    skew = skew_se = kurtosis = kurtosis_se = math.nan
    if n > 2:
        skew = m3 / m2**1.5 * math.sqrt(n * (n - 1)) / (n - 2)
        skew_se = math.sqrt(6 * n * (n - 1) / ((n - 2) * (n + 1) * (n + 3)))
    if n > 3:
        kurtosis = ((n + 1) * (m4 / m2**2 - 3) + 6) * (n - 1) / ((n - 2) * (n - 3))
        kurtosis_se = 2 * skew_se * math.sqrt((n * n - 1) / ((n - 3) * (n + 5)))
    sd = math.sqrt(m2 * n / (n - 1)) * (high - low)
    median = float(np.median(values, overwrite_input=True))
    return NumericSummary(n, missing, mean, sd, median, low, high, skew, skew_se, kurtosis, kurtosis_se)
