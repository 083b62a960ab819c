"""Errors-in-variables slopes: least squares with each predictor's variance multiplied by its reliability."""

import numpy as np

from covary.arrays import Floats
from covary.stats.inference.clusters import cross_products
from covary.stats.inference.errors import Observations
from covary.stats.least_squares import Decomposition

_MAX_UNITS = 2000
_BATCH = 100


def _true_scores(covariances: Floats, reliabilities: Floats) -> Floats:
    """The outcome comes last, and is left as it is."""
    shares: Floats = 1 - np.diag(np.append(1 - reliabilities, 0))
    return covariances * shares


def _slopes(covariances: Floats, lengths: Floats) -> Floats:
    """In the data's units, from the covariances of columns that were divided by `lengths`."""
    scaled = np.linalg.solve(covariances[..., :-1, :-1], covariances[..., :-1, -1:])[..., 0]
    return np.asarray(scaled * lengths[-1] / lengths[:-1])


def corrected_slopes(decomposition: Decomposition, reliabilities: Floats) -> Floats | None:
    """None when no true scores could have these covariances, so that the reliabilities must be too low."""
    corrected = _true_scores(decomposition.correlations, reliabilities)
    if np.linalg.eigvalsh(corrected)[0] < 1e-10:
        return None
    return _slopes(corrected, decomposition.lengths)


def resampled_slopes(
    data: Observations, decomposition: Decomposition, reliabilities: Floats, resamples: int, seed: int
) -> Floats:
    """A row for each bootstrap resample in which the corrected predictors have a covariance matrix that can exist.

    Clusters are resampled whole. Above 2,000 cases or clusters, they are dealt at random into 2,000 bundles, and
    those are resampled. That has the same sampling variance, and a cost that does not grow with the data.
    """
    rng, n = np.random.default_rng(seed), len(data.y)
    units = np.arange(n) if data.clusters is None else np.unique(data.clusters, return_inverse=True)[1]
    units = (rng.permutation(units.max() + 1) % _MAX_UNITS)[units]
    z = np.column_stack([np.ones(n), data.x, data.y])
    z[:, 1:] -= decomposition.means
    z[:, 1:] /= decomposition.lengths
    if data.weights is not None:
        z *= np.sqrt(data.weights)[:, None]
    moments = cross_products(z, units)
    slopes = []
    for start in range(0, resamples, _BATCH):
        counts = rng.multinomial(len(moments), np.full(len(moments), 1 / len(moments)), min(_BATCH, resamples - start))
        sums = np.tensordot(counts.astype(float), moments, 1)
        corrected = _true_scores(sums[:, 1:, 1:] - sums[:, 1:, :1] * sums[:, :1, 1:] / sums[:, :1, :1], reliabilities)
        possible = np.linalg.eigvalsh(corrected[:, :-1, :-1])[:, 0] > 1e-10
        slopes.append(_slopes(corrected[possible], decomposition.lengths))
    return np.vstack(slopes)
