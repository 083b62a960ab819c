"""A local linear smooth, to show a pattern in residuals."""

import numpy as np

from covary.arrays import Floats, Integers

_SPAN = 0.75
_LEAST_REACH = 0.3  # of the range
_POINTS = 40


def smooth(x: Floats, y: Floats, counts: Integers) -> tuple[Floats, Floats] | None:
    """Through points that each stand for `counts` cases. None when x has too few values to show a curve."""
    if not np.ptp(x) or len(np.unique(((x - x.min()) / np.ptp(x)).round(6))) < 8:
        return None
    grid = np.linspace(x.min(), x.max(), _POINTS)
    offsets = (x - grid[:, None]) / np.ptp(x)
    distances = np.abs(offsets)
    reach = np.quantile(distances, _SPAN, axis=1, weights=counts, method="inverted_cdf")[:, None]
    # A few cases, or a dense clump of them, would otherwise make the curve follow noise.
    reach = np.maximum(reach * 1.01, max(_LEAST_REACH, 2.5 / np.sqrt(counts.sum())))
    weights = counts * (1 - (distances / reach).clip(0, 1) ** 3) ** 3
    weights /= weights.sum(axis=1, keepdims=True)
    centre = (weights * offsets).sum(axis=1)
    deviations = offsets - centre[:, None]
    slopes = (weights * deviations) @ y / ((weights * deviations**2).sum(axis=1) + 1e-9)
    return grid, weights @ y - slopes * centre
