"""Tail probabilities and quantiles, on `scipy.special` because `scipy.stats` takes most of a second to import.

Each takes and returns plain numbers. NaN in gives NaN out, and so do degrees of freedom that are not positive.
"""

from scipy import special


def normal_cdf(z: float) -> float:
    return float(special.ndtr(z))


def normal_p(z: float) -> float:
    """Two-sided."""
    return 2 * normal_cdf(-abs(z))


def normal_critical(confidence: float) -> float:
    """The multiple of the standard error in a two-sided interval."""
    return -float(special.ndtri((1 - confidence) / 2))


def t_cdf(t: float, df: float) -> float:
    return float(special.stdtr(df, t))


def t_p(t: float, df: float) -> float:
    """Two-sided. Infinite degrees of freedom give the normal's."""
    return 2 * t_cdf(-abs(t), df)


def t_critical(confidence: float, df: float) -> float:
    """The multiple of the standard error in a two-sided interval."""
    return -float(special.stdtrit(df, (1 - confidence) / 2))


def f_p(f: float, df1: float, df2: float) -> float:
    """The upper tail. A statistic that rounding has made negative counts as 0."""
    return float(special.fdtrc(df1, df2, max(f, 0.0)))


def chi2_p(chi2: float, df: float) -> float:
    """The upper tail. A statistic that rounding has made negative counts as 0."""
    return float(special.chdtrc(df, max(chi2, 0.0))) if df > 0 else float("nan")
