"""Variance inflation factors, generalized for a term with several columns."""

from collections.abc import Sequence

import numpy as np

from covary.arrays import Floats
from covary.stats.least_squares import Decomposition, triangle_of


def variance_inflation(decomposition: Decomposition, groups: Sequence[Sequence[int]]) -> list[float]:
    """For each group of columns, in the model that has all the groups."""
    columns = [j for group in groups for j in group]
    if len(groups) < 2:
        return [1.0] * len(groups)
    triangle = triangle_of(decomposition.triangle[:, columns])
    inverse = np.asarray(np.linalg.inv(triangle))
    parts = np.split(np.arange(len(columns)), np.cumsum([len(group) for group in groups])[:-1])
    # det(R₁₁) det(R₂₂) / det(R) equals det(R₁₁) times the determinant of the same block of R's inverse.
    return [float(np.exp(_log_gram(triangle[:, part]) + _log_gram(inverse[part].T))) for part in parts]


def _log_gram(columns: Floats) -> float:
    return 2 * float(np.log(np.abs(np.diag(triangle_of(columns)))).sum())
