"""The one least-squares fit: QR of centred, scaled columns, transformed back to the data's units.

`x` is always cases by columns, without a column of ones; every model has an intercept, which is coefficient 0.
The rows are read once, into a small triangle from which any subset of the columns can be fitted.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from covary.arrays import Floats

RANK_TOLERANCE = 1e-10
_ROUNDING = 4 * np.finfo(float).eps
_BLOCK_CELLS = 2**16


class DependentColumnsError(Exception):
    """The last of `columns` is a linear function of the others. Alone, it is a constant."""

    def __init__(self, columns: Sequence[int]) -> None:
        super().__init__(columns)
        self.columns = tuple(columns)


def blocks(n: int, width: int) -> Iterator[slice]:
    """Runs of rows that fit in the processor's cache, so that no step copies the whole design."""
    size = max(_BLOCK_CELLS // max(width, 1), 8 * width)
    return (slice(start, start + size) for start in range(0, n, size))


@dataclass(frozen=True)
class Fit:
    """Its methods take rows that hold just the columns that were fitted."""

    slopes: Floats
    x_means: Floats
    y_mean: float
    inverse: Floats  # turns centred rows into orthonormal columns
    n: int
    total_weight: float
    ss_regression: float
    ss_residual: float  # exactly 0 for a perfect fit

    @property
    def coefficients(self) -> Floats:
        intercept = self.y_mean - float(self.x_means @ self.slopes)
        if self.perfect and abs(intercept) < 1e-13 * (np.abs(self.x_means) @ np.abs(self.slopes) + self.ss_total**0.5):
            intercept = 0.0
        return np.concatenate([[intercept], self.slopes])

    @property
    def df_residual(self) -> int:
        return self.n - len(self.slopes) - 1

    @property
    def ss_total(self) -> float:
        return self.ss_regression + self.ss_residual

    @property
    def r2(self) -> float:
        return self.ss_regression / self.ss_total if self.ss_total else np.nan

    @property
    def perfect(self) -> bool:
        return self.ss_residual == 0

    @property
    def sigma(self) -> float:
        """The standard error of estimate."""
        return float(np.sqrt(self.ss_residual / self.df_residual)) if self.df_residual > 0 else np.nan

    @property
    def root(self) -> Floats:
        """The matrix L for which LL' is the inverse of X'WX. Working from L keeps twice the digits."""
        root = np.zeros((len(self.slopes) + 1,) * 2)
        root[0, 0], root[0, 1:], root[1:, 1:] = self.total_weight**-0.5, -self.x_means @ self.inverse, self.inverse
        return root

    def predict(self, x: Floats) -> Floats:
        return self.y_mean + self._explained(x)

    def residuals(self, x: Floats, y: Floats) -> Floats:
        return np.zeros(len(y)) if self.perfect else (y - self.y_mean) - self._explained(x)

    def _explained(self, x: Floats) -> Floats:
        explained = np.empty(len(x))
        for rows in blocks(*x.shape):
            explained[rows] = (x[rows] - self.x_means) @ self.slopes
        return explained

    def basis(self, x: Floats) -> Floats:
        """These rows of [1 X]L. Times the square roots of their weights, they are rows of the QR's Q."""
        basis = np.empty((len(x), len(self.slopes) + 1), order="F")
        basis[:, 0] = self.total_weight**-0.5
        basis[:, 1:] = (x - self.x_means) @ self.inverse
        return basis

    def leverage(self, x: Floats) -> Floats:
        """The leverage that a case of weight 1 has at each row."""
        leverage = np.empty(len(x))
        for rows in blocks(*x.shape):
            basis = self.basis(x[rows])
            leverage[rows] = np.einsum("ij,ij->i", basis, basis)
        return leverage


@dataclass(frozen=True)
class Decomposition:
    """All that least squares needs to know of the rows. The last entry of each array is the outcome's."""

    triangle: Floats  # R of the centred columns, each scaled to length 1; a constant's is 0
    means: Floats
    lengths: Floats  # the square roots of the sums of squared deviations
    n: int
    total_weight: float

    @property
    def correlations(self) -> Floats:
        return self.triangle.T @ self.triangle

    def fit(self, columns: Sequence[int] | None = None) -> Fit:
        """The outcome on these columns, or on all. Raises `DependentColumnsError`."""
        chosen = list(range(len(self.means) - 1) if columns is None else columns)
        k = len(chosen)
        r = triangle_of(self.triangle[:, [*chosen, -1]])
        self._check_rank(r, chosen)
        # Elimination does no pivoting on a triangle, so this is back substitution without importing scipy.linalg.
        solved = np.linalg.solve(r[:k, :k], np.column_stack([np.eye(k), r[:k, k]])) / self.lengths[chosen, None]
        unexplained = abs(r[k, k]) if abs(r[k, k]) > self._tolerance([*chosen, -1]) else 0.0
        if not unexplained:
            # With no standard error beside it, rounding error would print as if it were a slope.
            solved[np.abs(solved[:, k]) * self.lengths[chosen] < 1e-13, k] = 0
        length = self.lengths[-1]
        return Fit(
            slopes=solved[:, k] * length,
            x_means=self.means[chosen],
            y_mean=float(self.means[-1]),
            inverse=solved[:, :k],
            n=self.n,
            total_weight=self.total_weight,
            ss_regression=float(r[:k, k] @ r[:k, k] * length**2),
            ss_residual=float((unexplained * length) ** 2),
        )

    def _tolerance(self, columns: list[int]) -> float:
        """Values far from 0, such as timestamps, have fewer digits left after centring."""
        lengths = self.lengths[columns]
        offsets = np.abs(self.means[columns]) * self.total_weight**0.5 / np.where(lengths, lengths, np.inf)
        return max(RANK_TOLERANCE, float(_ROUNDING * offsets.max(initial=0)))

    def _check_rank(self, r: Floats, chosen: list[int]) -> None:
        lost = np.flatnonzero(np.abs(np.diag(r)[:-1]) <= self._tolerance(chosen))
        if lost.size:
            j = int(lost[0])
            shares = np.abs(np.linalg.solve(r[:j, :j], r[:j, j]))
            involved = np.flatnonzero(shares > 1e-7 * shares.max(initial=0))
            raise DependentColumnsError([*(chosen[i] for i in involved), chosen[j]])


def triangle_of(columns: Floats) -> Floats:
    """The R of a QR decomposition."""
    return np.asarray(np.linalg.qr(columns, mode="r"))


def decompose(x: Floats, y: Floats, weights: Floats | None = None, n: int | None = None) -> Decomposition:
    """A row of weight 0 is left out. Give `n` when the weights are frequencies."""
    total = float(len(y) if weights is None else weights.sum())
    sums = (x.sum(axis=0), y.sum()) if weights is None else (weights @ x, weights @ y)
    means = np.append(*sums) / total
    width = len(means) + 1
    r: Floats = np.zeros((width, width))
    for rows in blocks(len(y), width):
        stacked = np.empty((width + len(y[rows]), width), order="F")
        stacked[:width], block = r, stacked[width:]
        # The column of ones takes up whatever rounding left in the means.
        block[:, 0], block[:, 1:-1], block[:, -1] = 1, x[rows] - means[:-1], y[rows] - means[-1]
        if weights is not None:
            block *= np.sqrt(weights[rows, None])
        r = triangle_of(stacked)
    means += r[0, 1:] / r[0, 0]
    lengths = np.linalg.norm(r[1:, 1:], axis=0)
    lengths[lengths <= _ROUNDING * np.abs(means) * total**0.5] = 0
    counted = len(y) if weights is None else int(np.count_nonzero(weights))
    return Decomposition(r[1:, 1:] / np.where(lengths, lengths, np.inf), means, lengths, n or counted, total)


def fit(x: Floats, y: Floats, weights: Floats | None = None, n: int | None = None) -> Fit:
    """Raises `DependentColumnsError`. A constant outcome gives a perfect fit whose `ss_total` is 0."""
    return decompose(x, y, weights, n).fit()
