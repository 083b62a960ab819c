"""The one linear-contrast function, and the joint test of several contrasts."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from covary.arrays import Floats
from covary.stats.distributions import chi2_p, f_p, t_critical, t_p


@dataclass(frozen=True)
class Contrast:
    """With a standard error of 0, as in a perfect fit, there is no test."""

    b: float
    se: float
    t: float
    df: float
    p: float
    ci: tuple[float, float]


@dataclass(frozen=True)
class FTest:
    f: float
    df: tuple[float, float]
    p: float

    @classmethod
    def of(cls, f: float, df1: float, df2: float) -> "FTest":
        return cls(float(f), (df1, df2), f_p(f, df1, df2))


@dataclass(frozen=True)
class ChiSquareTest:
    chi2: float
    df: int
    p: float

    @classmethod
    def of(cls, chi2: float, df: int) -> "ChiSquareTest":
        return cls(max(float(chi2), 0.0), df, chi2_p(chi2, df))


@dataclass(frozen=True)
class Estimates:
    """Coefficients whose covariance matrix is `root @ meat @ root.T`.

    `root` holds all the scaling and collinearity, which leaves `meat` well conditioned.
    """

    b: Floats
    root: Floats
    meat: Floats
    df: float  # infinite for z tests
    # Hotelling's degrees of freedom for the span of some columns in `meat`'s coordinates, where they vary.
    small_sample_df: Callable[[Floats], float] | None = None

    def contrast(self, weights: Floats, confidence: float) -> Contrast:
        direction = weights @ self.root
        b, se = float(weights @ self.b), max(float(direction @ self.meat @ direction), 0) ** 0.5
        if se <= 1e-7 * np.sqrt(direction @ direction * np.trace(self.meat) / len(self.b)):
            # Sandwich errors vanish, but for rounding, in a direction where every residual does.
            return Contrast(b, 0.0, np.nan, self.df, np.nan, (np.nan, np.nan))
        df = self.small_sample_df(direction[:, None]) if self.small_sample_df else self.df
        margin = t_critical(confidence, df) * se
        return Contrast(b, se, b / se, df, t_p(b / se, df), (b - margin, b + margin))

    def coefficients(self, confidence: float) -> list[Contrast]:
        return [self.contrast(row, confidence) for row in np.eye(len(self.b))]

    def covariance(self, weights: Floats) -> Floats:
        """Of the contrasts in the rows of `weights`."""
        directions = weights @ self.root
        return directions @ self.meat @ directions.T

    def wald(self, columns: Sequence[int]) -> FTest:
        """Tests that the slopes of these design columns are all 0. Undefined when their covariance is singular."""
        rows, q = [j + 1 for j in columns], len(columns)
        if not q:
            return FTest.of(np.nan, q, self.df)
        span, triangle = np.linalg.qr(self.root[rows].T)
        whitened = np.linalg.solve(triangle.T, self.b[rows])
        variances, axes = np.linalg.eigh(span.T @ self.meat @ span)
        if not variances[0] > 1e-12 * np.trace(self.meat) / len(self.b):
            return FTest.of(np.nan, q, self.df)
        f = float(((whitened @ axes) ** 2 / variances).sum() / q)
        if not self.small_sample_df:
            return FTest.of(f, q, self.df)
        hotelling = self.small_sample_df(span)
        df = hotelling - q + 1
        return FTest.of(f * df / hotelling, q, df) if df > 0 else FTest.of(np.nan, q, np.nan)
