"""The standard errors of a least-squares fit: classical, HC3 or clustered."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

import numpy as np

from covary.arrays import Floats, Integers, Mask
from covary.stats.inference.clusters import cr1_meat, cr2_meat
from covary.stats.inference.contrasts import Estimates
from covary.stats.least_squares import Decomposition, Fit, blocks, decompose

ErrorKind: TypeAlias = Literal["classical", "hc3", "cr2", "cr1"]
FULL_LEVERAGE = 1 - 1e-9


class FullLeverageError(Exception):
    """HC3 errors divide by 1 − leverage, which is 0 at this row."""

    def __init__(self, row: int) -> None:
        super().__init__(row)
        self.row = row


@dataclass(frozen=True)
class Observations:
    x: Floats
    y: Floats
    weights: Floats | None = None
    clusters: Integers | None = None

    def decompose(self) -> Decomposition:
        return decompose(self.x, self.y, self.weights)

    def with_columns(self, columns: Sequence[int]) -> "Observations":
        return self if list(columns) == list(range(self.x.shape[1])) else replace(self, x=self.x[:, columns])

    def take(self, rows: Mask) -> "Observations":
        return Observations(
            self.x.T.compress(rows, axis=1).T,  # by way of the transpose, each column stays in one piece
            self.y[rows],
            None if self.weights is None else self.weights[rows],
            None if self.clusters is None else self.clusters[rows],
        )


def classical(fit: Fit) -> Estimates:
    return Estimates(fit.coefficients, fit.root, np.eye(len(fit.slopes) + 1) * fit.sigma**2, fit.df_residual)


def with_errors(fit: Fit, data: Observations, kind: ErrorKind) -> Estimates:
    """Raises `FullLeverageError`."""
    plain = classical(fit)
    if kind == "classical" or fit.perfect:
        return plain
    residuals = fit.residuals(data.x, data.y)
    if kind == "hc3":
        return replace(plain, meat=_hc3_meat(fit, data, residuals))
    assert data.clusters is not None
    clusters = np.unique(data.clusters, return_inverse=True)[1]
    plain = replace(plain, df=int(clusters.max()))
    if kind == "cr1":
        return replace(plain, meat=cr1_meat(fit.basis(data.x), residuals, data.weights, clusters))
    meat, degrees = cr2_meat(fit.basis(data.x), residuals, data.weights, clusters)
    return replace(plain, meat=meat, small_sample_df=degrees)


def _hc3_meat(fit: Fit, data: Observations, residuals: Floats) -> Floats:
    meat = np.zeros((len(fit.slopes) + 1,) * 2)
    for rows in blocks(*data.x.shape):
        basis, weights = fit.basis(data.x[rows]), 1.0 if data.weights is None else data.weights[rows]
        leverage = np.einsum("ij,ij->i", basis, basis) * weights
        if leverage.max() > FULL_LEVERAGE:
            raise FullLeverageError(rows.start + int(leverage.argmax()))
        basis *= (weights * residuals[rows] / (1 - leverage))[:, None]
        meat += basis.T @ basis
    return meat
