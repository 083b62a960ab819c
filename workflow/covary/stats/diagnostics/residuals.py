"""Tests of a least-squares fit's residuals. Each is None where it cannot be made."""

from dataclasses import replace

import numpy as np

from covary.arrays import Floats
from covary.stats import least_squares
from covary.stats.inference.contrasts import ChiSquareTest, FTest
from covary.stats.inference.errors import ErrorKind, FullLeverageError, Observations, with_errors
from covary.stats.least_squares import DependentColumnsError, Fit


def breusch_pagan(x: Floats, residuals: Floats) -> ChiSquareTest | None:
    """Koenker's form."""
    squares = residuals**2
    if not np.ptp(squares) > 1e-9 * squares.max():
        return None
    try:
        return ChiSquareTest.of(len(x) * least_squares.fit(x, squares).r2, x.shape[1])
    except DependentColumnsError:
        return None


def reset(fit: Fit, data: Observations, fitted: Floats, errors: ErrorKind) -> tuple[FTest, float] | None:
    """The test of adding fitted² and fitted³, and the R² that they add. A power that adds no column is left out."""
    if fit.r2 < 1e-14:
        return None
    (n, k), standardized = data.x.shape, (fitted - fit.y_mean) / fitted.std()
    x = np.empty((n, k + 2), order="F")
    x[:, :k], x[:, k], x[:, k + 1] = data.x, standardized**2, standardized**2 * standardized
    data = replace(data, x=x)
    decomposition = data.decompose()
    for powers in ([k, k + 1], [k], [k + 1]):
        columns = [*range(k), *powers]
        try:
            curved = decomposition.fit(columns)
            if curved.df_residual < 1:
                return None
            test = with_errors(curved, data.with_columns(columns), errors).wald(range(k, len(columns)))
        except DependentColumnsError:
            continue
        except FullLeverageError:
            return None
        if curved.perfect:
            test = FTest.of(np.inf, *test.df)
        return None if np.isnan(test.p) else (test, curved.r2 - fit.r2)
    return None


def durbin_watson(residuals: Floats) -> float:
    steps = np.diff(residuals)
    return float(steps @ steps / (residuals @ residuals))


def spread_ratio(fitted: Floats, residuals: Floats) -> float:
    """The residuals' SD in the highest third of the fitted values, over that in the lowest."""
    low, high = np.quantile(fitted, [1 / 3, 2 / 3])
    margin = 1e-9 * float(np.ptp(fitted))
    lowest, highest = fitted <= low + margin, fitted >= high - margin
    if high - low <= margin:
        # Most cases share one fitted value, so they are compared with the rest.
        lowest, highest = (lowest, ~lowest) if not lowest.all() else (~highest, highest)
    if not (lowest.any() and highest.any() and (below := np.mean(residuals[lowest] ** 2))):
        return np.nan
    return float(np.sqrt(np.mean(residuals[highest] ** 2) / below))
